package dev.writ.cli;

import dev.writ.flow.Plan;
import dev.writ.json.JsonObject;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What only a run's events say. */
final class History {
  private History() {}

  /** The models of the run's plan, as {@link Plan#models} has them. */
  static Map<String, String> models(Run run) {
    Map<String, String> models = new TreeMap<>();
    JsonObject plan = run.events().get(0).data().get("plan").asObject();
    plan.get("signatures")
        .asObject()
        .members()
        .forEach(
            (tool, signature) ->
                signature
                    .asObject()
                    .find("model")
                    .ifPresent(
                        id -> models.put(tool.substring(tool.indexOf(':') + 1), id.asText())));
    return models;
  }

  /** The counter that ran out, if this is a wait for budget. */
  static Optional<String> counter(Run run, Wait wait) {
    return run.events().stream()
        .filter(event -> event.type().equals("budget.exhausted"))
        .map(Event::data)
        .filter(data -> data.get("wait").asText().equals(wait.id()))
        .map(data -> data.get("counter").asText())
        .findAny();
  }
}
