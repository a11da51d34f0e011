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
   *
   * <ul>
   *   <li>Records, beans, generics, lists, sets, arrays and enums are as Jackson writes them, with
   *       its annotations for names, creators, unwrapping and members to ignore.
   *       {@code @JsonInclude} leaves out only what is null or absent, and an alias is refused.
   *   <li>A map is an object. Its keys are texts, enums, numbers, ids or dates.
   *   <li>The types of {@code java.time}, {@code Currency}, {@code Locale}, {@code UUID}, {@code
   *       URI} and {@code URL} are texts. With {@code @JsonFormat}, a model is shown that form and
   *       an example.
   *   <li>A wrapper with {@code @JsonValue} is the value inside it, under the wrapper's
   *       constraints.
   *   <li>A sealed type is one of its subtypes, told apart by their members. If two are alike, give
   *       the type {@code @JsonTypeInfo}, which needs no {@code @JsonSubTypes}.
   * </ul>
   *
   * <p>A type that cannot work, such as an interface that is not sealed, is refused when its tool,
   * step or agent is built.
   *
   * <p>A constraint means what it means to Hibernate Validator, in the default group. So
   * {@code @Pattern} is a Java expression that must match the whole text. It applies inside nested
   * records too, as do the constraints that a schema can express. Any other needs {@code @Valid}
   * there.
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
