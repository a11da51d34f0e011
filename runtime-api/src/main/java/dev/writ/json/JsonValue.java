package dev.writ.json;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.internal.Digests;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/**
 * An immutable JSON value. Values are equal exactly when their canonical text is, and {@code
 * toString()} gives that text: RFC 8785, except that a number keeps digits that a double would
 * lose.
 *
 * <p>The {@code as…} methods throw a {@link WritException} with {@code invalid_json} when the value
 * is of another type.
 */
public sealed interface JsonValue
    permits JsonNull, JsonBoolean, JsonNumber, JsonString, JsonArray, JsonObject {
  /** The JSON Schema name of this value's type, such as {@code string} or {@code null}. */
  String type();

  /** The length of the canonical text in UTF-8 bytes, found without writing it. */
  long byteSize();

  /** How many arrays and objects enclose the deepest value; 0 for a scalar. */
  default int depth() {
    return 0;
  }

  /** The SHA-256 of the canonical text, as {@code sha256:} and 64 hexadecimal digits. */
  default String digest() {
    return Digests.of(Canonical.text(this));
  }

  /** The text of a string. */
  default String asText() {
    return expect(JsonString.class, "a string").value();
  }

  /** The exact value of a number. */
  default BigDecimal asNumber() {
    return expect(JsonNumber.class, "a number").value();
  }

  /** The value of a whole number that fits in 64 bits. */
  default long asLong() {
    try {
      return asNumber().longValueExact();
    } catch (ArithmeticException e) {
      throw new WritException(
          ErrorCode.INVALID_JSON,
          "Expected a whole number of at most 64 bits, found " + this + ".",
          e);
    }
  }

  /** The value of a boolean. */
  default boolean asBoolean() {
    return expect(JsonBoolean.class, "a boolean").value();
  }

  /**
   * The length of time that a string gives as a manifest would, such as {@code 500ms} or {@code
   * 1h30m}.
   */
  default Duration asDuration() {
    return Core.get(Core.Manifests.class).duration(asText());
  }

  /** The items of an array. */
  default List<JsonValue> asList() {
    return expect(JsonArray.class, "an array").items();
  }

  /** This value as an object. */
  default JsonObject asObject() {
    return expect(JsonObject.class, "an object");
  }

  /**
   * Converts this value to a record, enum, collection or scalar. Nothing is coerced: a missing,
   * unknown or mistyped field is an error that names the field.
   */
  default <T> T as(Class<T> type) {
    return type.isInstance(this) ? type.cast(this) : Core.get(Core.Values.class).decode(this, type);
  }

  private <T> T expect(Class<T> type, String name) {
    if (!type.isInstance(this)) {
      throw new WritException(
          ErrorCode.INVALID_JSON, "Expected " + name + ", found " + type() + ".");
    }
    return type.cast(this);
  }
}
