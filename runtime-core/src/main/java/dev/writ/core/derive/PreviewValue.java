package dev.writ.core.derive;

import dev.writ.Preview;
import dev.writ.core.event.Lineage;
import dev.writ.core.plan.PlanValue;
import dev.writ.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A derived run that has not been created.
 *
 * @param given its inputs, without defaults
 * @param artifacts the digests that it would inherit, by step. They must be intact.
 */
public record PreviewValue(
    List<Preview.Item> items,
    PlanValue plan,
    JsonObject given,
    Lineage lineage,
    Map<String, List<String>> artifacts)
    implements Preview {
  public PreviewValue blockedBy(List<PreviewItem> blocks) {
    List<Item> all = Stream.<Item>concat(blocks.stream(), items.stream()).toList();
    return new PreviewValue(all, plan, given, lineage, artifacts);
  }
}
