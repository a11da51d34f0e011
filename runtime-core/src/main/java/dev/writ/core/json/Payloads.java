package dev.writ.core.json;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds inputs and results to the host's limits and to their schemas. */
public final class Payloads {
  private Payloads() {}

  /** Returns the value, or throws {@code limit_exceeded}. */
  public static JsonValue within(Limits limits, String what, JsonValue value) {
    if (value.byteSize() > limits.payloadBytes()) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s has %s bytes, and the limit is %s. Store it as an artifact, or raise Limits.payloadBytes."
              .formatted(what, value.byteSize(), limits.payloadBytes()));
    } else if (value.depth() > limits.nesting()) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s is nested %s deep, and the limit is %s. Flatten it, or raise Limits.nesting."
              .formatted(what, value.depth(), limits.nesting()));
    }
    return value;
  }

  /** Returns the value, or throws {@code limit_exceeded} or {@code invalid_output}. */
  public static JsonValue output(
      Limits limits, String what, JsonValue value, @Nullable Schema schema) {
    within(limits, what, value);
    List<Violation> violations = schema == null ? List.of() : schema.check(value);
    if (!violations.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_OUTPUT,
          what + " does not fit its schema: " + Violation.describe(violations));
    }
    return value;
  }
}
