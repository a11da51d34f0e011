package dev.writ.json;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An immutable JSON array. */
public final class JsonArray implements JsonValue {
  private final List<JsonValue> items;
  private final Measure measure;

  private JsonArray(List<JsonValue> items) {
    this.items = items;
    this.measure = Measure.of(items);
  }

  /** An array of a copy of the items. */
  public static JsonArray of(Collection<? extends JsonValue> items) {
    return new JsonArray(List.copyOf(items));
  }

  /** The items, unmodifiable. */
  public List<JsonValue> items() {
    return items;
  }

  @Override
  public String type() {
    return "array";
  }

  @Override
  public long byteSize() {
    return measure.bytes();
  }

  @Override
  public int depth() {
    return measure.depth();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof JsonArray that
            && measure.equals(that.measure)
            && items.equals(that.items));
  }

  @Override
  public int hashCode() {
    return measure.hash();
  }

  @Override
  public String toString() {
    return Canonical.text(this);
  }
}
