package dev.writ.json;

import dev.writ.error.WritException;
import dev.writ.internal.Core;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes JSON values. Each method throws a {@link WritException} for what it cannot represent. */
public final class Json {
  private Json() {}

  /**
   * A value that has a JSON form of its own, which {@link #from} uses alone or in a list or map.
   */
  public interface Convertible {
    /** The JSON form. */
    JsonValue toJson();
  }

  /** Reads one JSON value. Duplicate names and trailing text are errors. */
  public static JsonValue parse(String text) {
    return Core.get(Core.Values.class).parse(text);
  }

  /** The empty object, to build on with {@link JsonObject#with}. */
  public static JsonObject object() {
    return JsonObject.EMPTY;
  }

  /**
   * Converts a Java value: a scalar, record, enum, {@code java.time} value, {@code Optional},
   * collection or map. Null becomes JSON's {@code null}. No class name is ever written.
   */
  public static JsonValue from(@Nullable Object value) {
    return from(value, 0);
  }

  private static JsonValue from(@Nullable Object value, int depth) {
    Measure.checkDepth(depth);
    if (value == null) {
      return JsonNull.NULL;
    } else if (value instanceof String text) {
      return new JsonString(text);
    } else if (value instanceof Boolean flag) {
      return new JsonBoolean(flag);
    } else if (value instanceof Integer || value instanceof Long) {
      return new JsonNumber(BigDecimal.valueOf(((Number) value).longValue()));
    } else if (value instanceof JsonValue json) {
      return json;
    } else if (value instanceof Convertible convertible) {
      return convertible.toJson();
    } else if (value instanceof BigDecimal number) {
      return new JsonNumber(number);
    } else if (value instanceof List<?> list) {
      List<JsonValue> items = new ArrayList<>();
      for (Object item : list) {
        items.add(from(item, depth + 1));
      }
      return JsonArray.of(items);
    } else if (value instanceof Map<?, ?> map && hasOnlyNames(map)) {
      Map<String, JsonValue> members = new HashMap<>();
      for (Map.Entry<?, ?> member : map.entrySet()) {
        members.put((String) member.getKey(), from(member.getValue(), depth + 1));
      }
      return JsonObject.of(members);
    }
    return Core.get(Core.Values.class).encode(value);
  }

  /**
   * The JSON Schema of a Java type, with its Jakarta constraints. A record's components are
   * required unless they are {@code Optional} or {@code @Nullable}, and no others are allowed.
   */
  public static JsonValue schema(Class<?> type) {
    return Core.get(Core.Values.class).schema(type);
  }

  private static boolean hasOnlyNames(Map<?, ?> map) {
    for (Object key : map.keySet()) {
      if (!(key instanceof String)) {
        return false;
      }
    }
    return true;
  }
}
