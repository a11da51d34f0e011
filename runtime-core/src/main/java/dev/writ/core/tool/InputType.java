package dev.writ.core.tool;

import com.fasterxml.jackson.core.JacksonException;
import dev.writ.core.json.Binding;
import dev.writ.core.json.Constraints;
import dev.writ.core.json.Schema;
import dev.writ.core.json.TypeCheck;
import dev.writ.core.json.Violation;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolException;
import java.time.DateTimeException;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The input of a tool or step: its Java type, and the schema that it is checked against first.
 *
 * @param tidy binds and checks the members of an input that has no class of its own, and writes
 *     them back
 */
public record InputType<I>(Class<I> type, Schema schema, UnaryOperator<JsonValue> tidy) {
  /** For a type whose own constructor does all the tidying. */
  public InputType(Class<I> type, Schema schema) {
    this(type, schema, UnaryOperator.identity());
  }

  public static <I> InputType<I> of(Class<I> type, @Nullable JsonValue schema) {
    TypeCheck.require(type, type.getSimpleName());
    return new InputType<>(
        type, schema == null ? Schema.trusted(Json.schema(type)) : Schema.of(schema));
  }

  /** For JSON under a schema that was generated or has been checked. */
  public static InputType<JsonValue> trusted(JsonValue schema) {
    return new InputType<>(JsonValue.class, Schema.trusted(schema));
  }

  /**
   * A new Java value, so that code which changes it changes nothing else.
   *
   * @throws FailureException {@code invalid_input}
   */
  public I decode(String what, JsonValue input) {
    require(what, schema.check(input));
    return bind(what, () -> tidy.apply(input).as(type));
  }

  /**
   * Like {@link #decode}, for JSON that was written from a value of this type. No schema is asked,
   * since a type may write a member in another form than its schema asks of a caller.
   */
  public I restore(String what, JsonValue written) {
    return bind(what, () -> Binding.restore(tidy.apply(written), type));
  }

  private I bind(String what, Supplier<I> binding) {
    I value;
    List<Violation> violations;
    try {
      value = binding.get();
      violations = value instanceof JsonValue ? List.of() : Constraints.check(value);
    } catch (RuntimeException e) {
      Thrown.rethrowHostError(e);
      String message = what + " is invalid: " + e.getMessage();
      throw new FailureException(
          new Failure(ErrorCode.INVALID_INPUT, message),
          isAboutTheValue(e) ? message : what + " was not accepted.",
          e);
    }
    require(what, violations);
    return value;
  }

  /**
   * Whether the binding, or the type's constructor, refused the value. Anything else is a surprise.
   */
  private static boolean isAboutTheValue(Throwable thrown) {
    Throwable cause = thrown.getCause();
    if (thrown instanceof ToolException
        || thrown instanceof IllegalArgumentException
        || thrown instanceof DateTimeException) {
      return true;
    }
    return (thrown instanceof WritException || thrown instanceof JacksonException)
        && (cause == null || isAboutTheValue(cause));
  }

  private static void require(String what, List<Violation> violations) {
    if (!violations.isEmpty()) {
      String message = what + " is invalid: " + Violation.describe(violations);
      throw new FailureException(new Failure(ErrorCode.INVALID_INPUT, message), message, null);
    }
  }
}
