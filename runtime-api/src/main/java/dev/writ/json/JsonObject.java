package dev.writ.json;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An immutable JSON object. Its members are in the order of their names, however it was made. */
public final class JsonObject implements JsonValue {
  /** The object with no members. */
  public static final JsonObject EMPTY = of(Map.of());

  private final Members members;
  private final Measure measure;

  private JsonObject(Members members, Measure measure) {
    this.members = members;
    this.measure = measure;
  }

  private JsonObject(Members members) {
    this(members, Measure.of(members));
  }

  /** An object of a copy of the members. */
  public static JsonObject of(Map<String, ? extends JsonValue> members) {
    return new JsonObject(Members.copyOf(members));
  }

  /** The members, unmodifiable. */
  public Map<String, JsonValue> members() {
    return members;
  }

  Members sorted() {
    return members;
  }

  /** The member of that name, which may be JSON's {@code null}, or empty if there is none. */
  public Optional<JsonValue> find(String name) {
    return Optional.ofNullable(members.get(name));
  }

  /**
   * The member of that name.
   *
   * @throws WritException {@code invalid_json} if there is none
   */
  public JsonValue get(String name) {
    return find(name)
        .orElseThrow(
            () ->
                new WritException(
                    ErrorCode.INVALID_JSON,
                    "Expected an object with '"
                        + name
                        + "', found one with "
                        + members.keySet()
                        + "."));
  }

  /**
   * A copy with the member set to {@link Json#from Json.from(value)}, or <b>without the member if
   * the value is Java's null</b>. Pass {@link JsonNull#NULL} for JSON's.
   */
  public JsonObject with(String name, @Nullable Object value) {
    boolean had = members.containsKey(name);
    if (value == null) {
      return had ? new JsonObject(members.without(name)) : this;
    }
    JsonValue json = Json.from(value);
    Members changed = members.with(name, json);
    return had || members.isEmpty()
        ? new JsonObject(changed)
        : new JsonObject(changed, measure.plus(name, json));
  }

  @Override
  public String type() {
    return "object";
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
        || (other instanceof JsonObject that
            && measure.equals(that.measure)
            && members.sameAs(that.members));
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
