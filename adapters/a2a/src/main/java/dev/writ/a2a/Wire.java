package dev.writ.a2a;

import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads an agent's JSON, in which a member that is null, missing or empty means the same. */
final class Wire {
  private static final int EXCERPT = 500;

  private Wire() {}

  static Optional<JsonValue> find(JsonValue holder, String name) {
    return holder.asObject().find(name).filter(value -> value != JsonNull.NULL);
  }

  static JsonObject object(JsonValue holder, String name) {
    return find(holder, name).orElse(JsonObject.EMPTY).asObject();
  }

  static List<JsonValue> list(JsonValue holder, String name) {
    return find(holder, name).map(JsonValue::asList).orElse(List.of());
  }

  static String text(JsonValue holder, String name) {
    return find(holder, name).map(JsonValue::asText).orElse("");
  }

  /** Null for the empty text, so that {@link JsonObject#with} leaves the member out. */
  static @Nullable String optional(JsonValue holder, String name) {
    String text = text(holder, name);
    return text.isEmpty() ? null : text;
  }

  /** The start of an agent's own words. They must be masked already. */
  static String brief(String text) {
    return text.codePointCount(0, text.length()) > EXCERPT
        ? text.substring(0, text.offsetByCodePoints(0, EXCERPT)) + "…"
        : text;
  }
}
