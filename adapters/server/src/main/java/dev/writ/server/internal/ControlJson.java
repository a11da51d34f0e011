package dev.writ.server.internal;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.LimitUsage;
import dev.writ.run.Pause;
import java.util.List;

/** Pauses and limits as the documents that scripts read. Add members, and never rename one. */
public final class ControlJson {
  private ControlJson() {}

  public static JsonObject pauses(List<Pause> pauses) {
    return Json.object().with("pauses", pauses.stream().map(ControlJson::pause).toList());
  }

  private static JsonObject pause(Pause pause) {
    return Json.object()
        .with("rule", pause.rule())
        .with("actor", pause.actor())
        .with("reason", pause.reason())
        .with("since", pause.since().toString());
  }

  public static JsonObject usage(String limit, LimitUsage usage) {
    return Json.object()
        .with("limit", limit)
        .with("max", usage.max())
        .with("used", usage.used())
        .with("left", usage.left())
        .with("waiting", usage.waiting());
  }
}
