package dev.writ.core.host;

import dev.writ.core.event.RunEvent;
import dev.writ.core.plan.Tolerances;
import dev.writ.core.state.History;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;

/** Where a run executes. It counts only as far as the manifest pins it. */
public final class Environment {
  private Environment() {}

  /** This process's, as a run's first event has it. */
  public static JsonObject current() {
    return Json.object()
        .with("java", Runtime.version().toString())
        .with("os", System.getProperty("os.name"))
        .with("arch", System.getProperty("os.arch"));
  }

  public static JsonObject of(History run) {
    return ((RunEvent.Started) run.events().get(0)).environment();
  }

  /**
   * The pinned parts. Of Java that is the feature release, such as 17, so a security update is no
   * difference.
   */
  public static JsonObject pinned(JsonObject environment, Tolerances tolerances) {
    JsonObject pinned = Json.object();
    for (String part : tolerances.environment()) {
      String value = environment.get(part).asText();
      pinned = pinned.with(part, part.equals("java") ? value.replaceFirst("\\D.*", "") : value);
    }
    return pinned;
  }
}
