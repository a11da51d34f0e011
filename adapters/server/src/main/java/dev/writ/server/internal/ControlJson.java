package dev.writ.server.internal;

import dev.writ.Schedule;
import dev.writ.ScheduleStatus;
import dev.writ.Subscription;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.LimitUsage;
import dev.writ.run.Pause;
import dev.writ.run.RunId;
import java.time.Instant;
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

  public static JsonObject usage(LimitUsage.OfCall usage) {
    return usage(usage.limit().get("name").asText(), usage)
        .with("needed", usage.needed())
        .with("definition", usage.limit());
  }

  public static JsonObject schedule(ScheduleStatus status) {
    Schedule schedule = status.schedule();
    return Json.object()
        .with("name", schedule.name())
        .with("cron", schedule.cron())
        .with("zone", schedule.zone().getId())
        .with("flow", schedule.flow().toJson().asObject().get("name"))
        .with("overlap", schedule.overlap().toString())
        .with("catchUp", schedule.catchUp())
        .with("next", status.next().toString())
        .with("last", status.last().map(Instant::toString).orElse(null))
        .with("lastRun", status.lastRun().map(RunId::value).orElse(null))
        .with("error", status.failure().map(RunJson::failure).orElse(null));
  }

  public static JsonObject subscription(Subscription.Status status) {
    return Json.object()
        .with("name", status.name())
        .with("types", status.types())
        .with("owed", status.owed())
        .with("lagSeconds", status.lag().toSeconds())
        .with("served", status.isServed())
        .with("failure", status.failure().orElse(null));
  }
}
