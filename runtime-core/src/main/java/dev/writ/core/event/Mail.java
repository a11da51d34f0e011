package dev.writ.core.event;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What was sent to a run's mailbox: a session's message, a named signal, or the end of a child.
 *
 * @param id the sender's own, by which a repeat is known
 */
public record Mail(String name, String id, JsonValue value, @Nullable Actor by) {
  /** The name of a session's messages. */
  public static final String MESSAGE = Intrinsics.PREFIX + "message";

  private static final String CHILD = Intrinsics.PREFIX + "child:";
  private static final int MAX_ID = 256;

  public Mail {
    if (id.isBlank() || id.length() > MAX_ID) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "A message's id has 1 to %s characters. Use the id that its sender gave it."
              .formatted(MAX_ID));
    }
  }

  /** The name under which a child's end is reported. */
  public static String nameOf(RunId child) {
    return CHILD + child;
  }

  /** The inverse of {@link #nameOf}. */
  public static RunId childNamed(String name) {
    return RunId.of(name.substring(CHILD.length()));
  }

  public boolean isMessage() {
    return name.equals(MESSAGE);
  }

  public boolean isFromChild() {
    return name.startsWith(CHILD);
  }

  /** What a repeat has in common with this. */
  public String key() {
    return name + " " + id;
  }

  /** Enough of the value's digest to tell a repeat from another use of its id. */
  public String fingerprint() {
    String digest = value.digest();
    return digest.substring(digest.length() - 16);
  }

  /** The same, without the secrets that were pasted into it. */
  public Mail masked(UnaryOperator<JsonValue> mask) {
    UnaryOperator<String> inText = text -> mask.apply(Json.from(text)).asText();
    return new Mail(
        name, inText.apply(id), mask.apply(value), by == null ? null : by.masked(inText));
  }
}
