package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.Map;

/**
 * Something that can read its run's context, which the host gave at the start and no model can set.
 */
@ImplementedByWrit
public interface ContextHolder {

  /** The context's values by name, with the flow's defaults. It never changes. */
  JsonObject context();

  /**
   * The context as a record. Values for which the record has no component are left out.
   *
   * @throws WritException {@code invalid_json} if the others do not fit it
   */
  default <T> T context(Class<T> type) {
    Map<String, JsonValue> values = new HashMap<>(context().members());
    Json.schema(type)
        .asObject()
        .find("properties")
        .ifPresent(known -> values.keySet().retainAll(known.asObject().members().keySet()));
    return JsonObject.of(values).as(type);
  }
}
