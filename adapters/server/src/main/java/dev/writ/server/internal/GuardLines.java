package dev.writ.server.internal;

import dev.writ.Observation;
import dev.writ.Runs;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import java.util.List;

/** The guard's protocol: a harness reports one event, and gets one decision. */
public final class GuardLines {
  private static final List<String> EVENTS = List.of("user", "call", "result", "evidence", "done");

  private final Runs runs;
  private final RunId run;
  private final Observation task;
  private final String actor;

  public GuardLines(Runs runs, RunId run, Observation task, String actor) {
    this.runs = runs;
    this.run = run;
    this.task = task;
    this.actor = actor;
  }

  public JsonObject answer(JsonObject event) {
    String id =
        event
            .find("id")
            .map(value -> value instanceof JsonString text ? text.value() : value.toString())
            .orElse("");
    switch (event.get("event").asText()) {
      case "call" -> {
        return decision(
            task.call(
                id, event.get("tool").asText(), event.find("input").orElse(JsonObject.EMPTY)));
      }
      case "done" -> {
        return decision(task.done());
      }
      case "result" -> {
        if (event.members().get("error") instanceof JsonString error) {
          task.failure(id, error.value());
        } else {
          task.result(id, event.with("event", null).with("id", null));
        }
      }
      case "user" -> task.user(event.get("text").asText());
      case "evidence" ->
          runs.attest(
              run,
              event.get("kind").asText(),
              event.find("details").orElse(JsonObject.EMPTY),
              actor);
      default ->
          throw new WritException(
              ErrorCode.INVALID_INPUT,
              "Unknown event " + event.get("event") + ". Expected one of " + EVENTS + ".");
    }
    return Json.object().with("decision", "recorded");
  }

  private static JsonObject decision(Effect call) {
    boolean reminds = call.decision().equals("allow") && !call.reminders().isEmpty();
    return Json.object()
        .with("decision", reminds ? "remind" : call.decision())
        .with("rule", call.rule().orElse(null))
        .with("traces", RunJson.traces(call).orElse(null))
        .with("reminders", call.reminders().isEmpty() ? null : call.reminders())
        .with("shadow", call.shadow().orElse(null));
  }

  private static JsonObject decision(Observation.Completion completion) {
    return Json.object()
        .with("decision", completion.isComplete() ? "complete" : "incomplete")
        .with("missing", List.copyOf(completion.missing().keySet()))
        .with("advice", List.copyOf(completion.missing().values()))
        .with("evidence", completion.evidence());
  }
}
