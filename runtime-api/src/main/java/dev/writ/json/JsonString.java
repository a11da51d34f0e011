package dev.writ.json;

import static java.util.Objects.requireNonNull;

/**
 * A JSON string.
 *
 * @param value the text, without quotes or escapes
 */
public record JsonString(String value) implements JsonValue {
  /** Refuses null. */
  public JsonString {
    requireNonNull(value, "value");
  }

  @Override
  public String type() {
    return "string";
  }

  @Override
  public long byteSize() {
    return Canonical.byteSize(value);
  }

  @Override
  public String toString() {
    return Canonical.text(this);
  }
}
