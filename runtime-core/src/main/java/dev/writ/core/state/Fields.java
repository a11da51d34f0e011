package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and writes the members that many events share. */
public final class Fields {
  private static final int MAX_MESSAGE = 8000;

  private Fields() {}

  /** Data that holds a failure. */
  public static JsonObject error(Failure failure) {
    return Json.object()
        .with(
            "error",
            Json.object()
                .with("code", failure.code().code())
                .with("message", shorten(failure.message())));
  }

  /**
   * Data that holds a failure whose message is not meant for a model.
   *
   * @param told what a model gets in its place, or null if it may have the message after all
   */
  public static JsonObject error(Failure failure, @Nullable String told) {
    return error(failure)
        .with("told", told == null || told.equals(failure.message()) ? null : shorten(told));
  }

  static @Nullable String told(JsonObject data) {
    return data.find("told").map(JsonValue::asText).orElse(null);
  }

  public static @Nullable Failure failure(JsonObject data) {
    return data.find("error")
        .map(JsonValue::asObject)
        .map(
            error ->
                new Failure(
                    new ErrorCode(error.get("code").asText()), error.get("message").asText()))
        .orElse(null);
  }

  static String shorten(String message) {
    return message.length() <= MAX_MESSAGE ? message : message.substring(0, MAX_MESSAGE) + "…";
  }

  /** The member's text, or the empty string. */
  static String text(JsonObject data, String name) {
    return data.find(name).map(JsonValue::asText).orElse("");
  }

  static List<String> texts(JsonObject data, String name) {
    return data.find(name).map(JsonValue::asList).orElse(List.of()).stream()
        .map(JsonValue::asText)
        .toList();
  }

  static boolean flag(JsonObject data, String name) {
    return data.find(name).map(JsonValue::asBoolean).orElse(false);
  }

  static Optional<String> unlessEmpty(String text) {
    return text.isEmpty() ? Optional.empty() : Optional.of(text);
  }

  /** Stops a run whose history breaks an invariant, before anything is stored or dispatched. */
  static void check(boolean invariant, Draft event, String problem) {
    if (!invariant) {
      throw new WritException(
          ErrorCode.INTERNAL,
          "Event " + (event.type() + " " + event.step()).strip() + " " + problem + ".");
    }
  }
}
