package dev.writ.json;

/**
 * A JSON boolean.
 *
 * @param value true or false
 */
public record JsonBoolean(boolean value) implements JsonValue {
  @Override
  public String type() {
    return "boolean";
  }

  @Override
  public long byteSize() {
    return value ? 4 : 5;
  }

  @Override
  public String toString() {
    return String.valueOf(value);
  }
}
