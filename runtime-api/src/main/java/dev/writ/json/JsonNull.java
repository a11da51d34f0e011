package dev.writ.json;

/** JSON's {@code null}. */
public enum JsonNull implements JsonValue {
  /** The only value. */
  NULL;

  @Override
  public String type() {
    return "null";
  }

  @Override
  public long byteSize() {
    return 4;
  }

  @Override
  public String toString() {
    return "null";
  }
}
