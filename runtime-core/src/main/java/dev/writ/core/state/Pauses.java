package dev.writ.core.state;

import dev.writ.core.document.Durations;
import dev.writ.core.journal.Draft;
import dev.writ.core.json.Schema;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** The two effects that only wait: a timer, and a signal that carries somebody's answer. */
public final class Pauses {
  public static final String SLEEP = "writ.sleep";
  public static final String SIGNAL = "writ.signal";

  private Pauses() {}

  /**
   * The event that opens the call's wait, or fails it if its time cannot be read. Empty for any
   * other call.
   */
  public static Optional<Draft> open(RunState state, EffectState effect, Instant now) {
    Call call = effect.call();
    if (!call.tool().equals(SLEEP) && !call.tool().equals(SIGNAL)) {
      return Optional.empty();
    }
    try {
      JsonObject input = call.input().asObject();
      Optional<Instant> due =
          input
              .find("until")
              .map(time -> OffsetDateTime.parse(time.asText()).toInstant())
              .or(
                  () ->
                      input
                          .find(call.tool().equals(SLEEP) ? "for" : "expires")
                          .map(time -> now.plus(Durations.parse(time.asText()))));
      JsonObject data =
          Json.object()
              .with("wait", state.waits.nextId(state.setup().id(), call))
              .with("expires", due.map(Instant::toString).orElse(null));
      if (call.tool().equals(SLEEP)) {
        return Optional.of(
            EventType.TIMER_SET.draft(
                call, data.with("reason", "It sleeps until " + due.orElseThrow() + ".")));
      }
      String prompt =
          input
              .find("prompt")
              .map(value -> value instanceof JsonString text ? text.value() : value.toString())
              .orElse("It waits for an answer.");
      return Optional.of(
          EventType.SIGNAL_REQUESTED.draft(call, data.with("reason", Fields.shorten(prompt))));
    } catch (WritException | DateTimeParseException e) {
      return Optional.of(
          Effects.refused(
              effect,
              new Failure(
                  ErrorCode.INVALID_INPUT, "The time to wait cannot be read. " + e.getMessage())));
    }
  }

  /** The schema that a signal's answer must fit. */
  public static Schema answer(JsonValue input) {
    return Schema.trusted(input.asObject().find("answer").orElse(JsonObject.EMPTY));
  }
}
