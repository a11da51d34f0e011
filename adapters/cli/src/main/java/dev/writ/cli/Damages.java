package dev.writ.cli;

import dev.writ.admin.Damage;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.server.internal.RunJson;
import java.util.List;

/**
 * How the commands that look after a store end: with what they could not read, which makes them
 * fail.
 */
final class Damages {
  private Damages() {}

  static Report report(JsonObject json, Page page, List<Damage> damage) {
    List<JsonObject> items =
        damage.stream()
            .map(
                one ->
                    Json.object()
                        .with("tenant", one.tenant().name())
                        .with("subject", one.subject())
                        .with("error", RunJson.failure(one.failure())))
            .toList();
    return new Report(
        damage.isEmpty() ? Exit.SUCCESS : Exit.FAILED,
        json.with("damage", items),
        page.section("Damaged", damage.stream().map(one -> List.of(one.toString())).toList()));
  }
}
