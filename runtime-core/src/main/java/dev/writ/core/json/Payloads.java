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
          what
              + " has "
              + value.byteSize()
              + " bytes, and the limit is "
              + limits.payloadBytes()
              + ". Store it as an artifact, or raise Limits.payloadBytes.");
    } else if (value.depth() > limits.nesting()) {
      throw new WritException(
          ErrorCode.LIMIT_EXCEEDED,
          what
              + " is nested "
              + value.depth()
              + " deep, and the limit is "
              + limits.nesting()
              + ". Flatten it, or raise Limits.nesting.");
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
