package dev.writ.a2a;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.http.Http;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.Step;
import dev.writ.tool.StepContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry into the step {@code a2a:NAME}. It remembers nothing: entered again after a wait or a
 * restart, it gets the task's id back from its recorded send, and goes on watching.
 */
final class Delegation {
  private static final JsonObject OUTPUT =
      Json.object()
          .with("type", "object")
          .with("additionalProperties", false)
          .with("required", List.of("text", "data", "files"))
          .with("properties", Snapshot.CONTENT);

  /** How a read fails when the agent is down, overloaded or slow. */
  private static final Set<ErrorCode> PASSING = Set.of(ErrorCode.TOOL_FAILED, ErrorCode.TIMEOUT);

  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);

  private final Settings settings;
  private final StepContext context;

  private Delegation(Settings settings, StepContext context) {
    this.settings = settings;
    this.context = context;
  }

  static Step<JsonValue> step(Settings settings, Http http) {
    return Step.of(
            settings.name(),
            Tools.MESSAGE,
            (input, context) -> new Delegation(settings, context).execute(input))
        .description(settings.description())
        .returns(OUTPUT)
        .tools(new Tools(settings, http).all());
  }

  private JsonValue execute(JsonValue message) {
    JsonObject task = settle(call("send", message), null);
    while (Snapshot.asks(state(task))) {
      JsonValue answer = context.signal(prompt(task), JsonValue.class);
      JsonObject asked = id(task).with("question", Wire.text(task, "question"));
      task =
          answer == JsonNull.NULL
              ? settle(Snapshot.working(Wire.text(task, "task")), null)
              : settle(call("answer", asked.with("answer", answer)), Wire.text(task, "question"));
    }
    if (!state(task).equals(Snapshot.COMPLETED)) {
      throw new WritException(
          A2a.TASK_FAILED,
          (describe(task) + " ended as " + state(task) + ". " + Wire.brief(Wire.text(task, "text")))
              .strip());
    }
    JsonObject completed = task;
    return task.with("state", null)
        .with("question", null)
        .with("text", Wire.text(task, "text"))
        .with("data", Wire.list(task, "data"))
        .with(
            "files",
            Wire.list(task, "files").stream().map(file -> fetch(completed, file)).toList());
  }

  /** Watches a task until it ends or asks something new. */
  private JsonObject settle(JsonObject sent, @Nullable String answered) {
    if (!state(sent).equals(Snapshot.WORKING)) {
      return sent;
    }
    Instant began = context.now();
    Instant outage = null;
    for (Duration pause = FIRST_PAUSE; ; pause = pause.multipliedBy(2)) {
      WritException unreachable = null;
      try {
        JsonObject task = call("watch", id(sent).with("answered", answered));
        if (!state(task).equals(Snapshot.WORKING)) {
          return task;
        }
      } catch (WritException e) {
        if (!PASSING.contains(e.code())) {
          throw started(sent, "may still be running", e);
        }
        unreachable = e;
      }
      Instant now = context.now();
      outage = unreachable == null ? null : Objects.requireNonNullElse(outage, now);
      if (unreachable != null && outage != null && now.isAfter(outage.plus(settings.maxOutage()))) {
        askToGoOn(sent, unreachable);
        outage = null;
      } else if (unreachable == null && now.isAfter(began.plus(settings.timeout()))) {
        return giveUp(sent);
      }
      pause = pause.compareTo(settings.maxPause()) < 0 ? pause : settings.maxPause();
      context.sleep(pause);
    }
  }

  /**
   * How the task ended is unknown, so the step waits, as for a write in doubt. A model that saw an
   * error here would call again and start a second task.
   */
  private void askToGoOn(JsonObject task, WritException unreachable) {
    String lost =
        describe(task) + " was out of reach for longer than maxOutage, and may still be running. ";
    String why = unreachable.getMessage();
    if (!context.signal(
        lost + "Answer true to go on following it, or false to fail the step. " + why,
        Boolean.class)) {
      throw new WritException(
          A2a.UNAVAILABLE, lost + "Retry the run to follow the same task. " + why);
    }
  }

  /** A failure after the send must not read as if nothing had happened. */
  private WritException started(JsonObject task, String fate, WritException cause) {
    String subject =
        task.find("task").isPresent() ? describe(task) : "The work of " + settings.name();
    return new WritException(
        cause.code(),
        subject + " " + fate + ", so do not ask for it again. " + cause.getMessage(),
        cause);
  }

  /** Cancels a task that ran out of time. It may complete first, and then its result counts. */
  private JsonObject giveUp(JsonObject task) {
    String outcome;
    try {
      JsonObject last = call("cancel", id(task));
      if (state(last).equals(Snapshot.COMPLETED)) {
        return last;
      }
      outcome = "It was asked to stop, and is now " + state(last) + ".";
    } catch (WritException e) {
      outcome = "It could not be cancelled, and may go on. " + e.getMessage();
    }
    throw new WritException(
        ErrorCode.TIMEOUT, describe(task) + " took longer than its timeout. " + outcome);
  }

  /** A file on another origin stays a link: the agent could name any address. */
  private JsonValue fetch(JsonObject task, JsonValue file) {
    String url = Wire.optional(file, "url");
    if (url == null || settings.own(url).isEmpty()) {
      return file;
    }
    try {
      JsonObject stored = call("fetch", Map.of("url", url, "name", Wire.text(file, "name")));
      return file.asObject().with("artifact", stored.get("artifact"));
    } catch (WritException e) {
      throw started(task, "has completed", e);
    }
  }

  private String prompt(JsonObject task) {
    String needs =
        state(task).equals(Snapshot.AUTH_REQUIRED) ? " needs authorisation:" : " needs input:";
    Stream<String> data = Wire.list(task, "data").stream().map(JsonValue::toString);
    return Stream.concat(Stream.of(describe(task) + needs, Wire.text(task, "text")), data)
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining(" "));
  }

  private JsonObject call(String member, Object input) {
    return context.call(settings.tool(member), input).asObject();
  }

  private String describe(JsonObject task) {
    return "Task " + Wire.brief(Wire.text(task, "task")) + " of " + settings.name();
  }

  private static JsonObject id(JsonObject task) {
    return Json.object().with("task", task.get("task"));
  }

  private static String state(JsonObject task) {
    return task.find("state").map(JsonValue::asText).orElse(Snapshot.WORKING);
  }
}
