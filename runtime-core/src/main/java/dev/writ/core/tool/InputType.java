package dev.writ.core.tool;

import dev.writ.core.json.Constraints;
import dev.writ.core.json.Schema;
import dev.writ.core.json.Violation;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The input of a tool or step: its Java type, and the schema that it is checked against first. */
public record InputType<I>(Class<I> type, Schema schema) {
  public static <I> InputType<I> of(Class<I> type, @Nullable JsonValue schema) {
    return new InputType<>(
        type, schema == null ? Schema.trusted(Json.schema(type)) : Schema.of(schema));
  }

  /**
   * A new Java value, so that code which changes it changes nothing else.
   *
   * @throws WritException {@code invalid_input}
   */
  public I decode(String what, JsonValue input) {
    List<Violation> violations = schema.check(input);
    if (violations.isEmpty()) {
      try {
        I decoded = input.as(type);
        violations = decoded instanceof JsonValue ? violations : Constraints.check(decoded);
        if (violations.isEmpty()) {
          return decoded;
        }
      } catch (RuntimeException e) {
        violations = List.of(new Violation("", String.valueOf(e.getMessage())));
      }
    }
    throw new WritException(
        ErrorCode.INVALID_INPUT, what + " is invalid: " + Violation.describe(violations));
  }
}
