package dev.writ.core.json;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A short cut for schemas that use only the commonest keywords. It can say that a schema is valid
 * and that a value fits, and nothing else: every doubt and every refusal goes to the library, which
 * alone words them. Most flows thus never load the library, a third of the command line's start.
 */
final class PlainSchema {
  private Set<String> types = Schema.TYPES;
  private @Nullable Set<String> choices;
  private @Nullable BigDecimal minimum;
  private @Nullable BigDecimal maximum;
  private @Nullable Pattern pattern;
  private @Nullable PlainSchema items;
  private @Nullable PlainSchema otherMembers;
  private Set<String> required = Set.of();
  private final Map<String, PlainSchema> members = new HashMap<>();
  private final Map<String, Integer> counts = new HashMap<>();

  private volatile WeakReference<List<JsonValue>> accepted = new WeakReference<>(List.of());

  private PlainSchema() {}

  /** Null if the document has any other keyword, or might not be a valid schema. */
  static @Nullable PlainSchema of(JsonValue document) {
    PlainSchema schema = new PlainSchema();
    if (document instanceof JsonBoolean anything) {
      schema.types = anything.value() ? Schema.TYPES : Set.of();
      return schema;
    } else if (document instanceof JsonObject object) {
      for (Map.Entry<String, JsonValue> keyword : object.members().entrySet()) {
        if (!schema.read(keyword.getKey(), keyword.getValue())) {
          return null;
        }
      }
      return schema;
    }
    return null;
  }

  private boolean read(String keyword, JsonValue value) {
    return switch (keyword) {
      case "default" -> true;
      case "title", "description" -> value instanceof JsonString;
      case "type" -> {
        types = value instanceof JsonString type ? Set.of(type.value()) : texts(value);
        yield !types.isEmpty() && Schema.TYPES.containsAll(types);
      }
      case "enum" -> {
        choices = texts(value);
        yield !choices.isEmpty();
      }
      case "required" -> {
        required = texts(value);
        yield !required.isEmpty() || (value instanceof JsonArray list && list.items().isEmpty());
      }
      case "minimum" -> {
        minimum = value instanceof JsonNumber number ? number.value() : null;
        yield minimum != null;
      }
      case "maximum" -> {
        maximum = value instanceof JsonNumber number ? number.value() : null;
        yield maximum != null;
      }
      case "items" -> {
        items = of(value);
        yield items != null;
      }
      case "additionalProperties" -> {
        otherMembers = of(value);
        yield otherMembers != null;
      }
      case "properties" -> value instanceof JsonObject named && readMembers(named);
      case "pattern" -> value instanceof JsonString regex && readPattern(regex.value());
      case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties" ->
          value instanceof JsonNumber count && readCount(keyword, count.value());
      default -> false;
    };
  }

  /** Empty unless the value is a list of different texts. */
  private static Set<String> texts(JsonValue value) {
    Set<String> texts = new HashSet<>();
    if (value instanceof JsonArray list) {
      for (JsonValue item : list.items()) {
        if (!(item instanceof JsonString text && texts.add(text.value()))) {
          return Set.of();
        }
      }
    }
    return texts;
  }

  private boolean readMembers(JsonObject named) {
    for (Map.Entry<String, JsonValue> member : named.members().entrySet()) {
      PlainSchema schema = of(member.getValue());
      if (schema == null) {
        return false;
      }
      members.put(member.getKey(), schema);
    }
    return true;
  }

  private boolean readPattern(String regex) {
    try {
      pattern = Patterns.compile(regex);
      return true;
    } catch (PatternSyntaxException | StackOverflowError e) {
      return false;
    }
  }

  private boolean readCount(String keyword, BigDecimal count) {
    counts.put(keyword, count.intValue());
    return count.signum() >= 0 && count.compareTo(BigDecimal.valueOf(count.intValue())) == 0;
  }

  boolean accepts(JsonValue value) {
    if (choices != null && !(value instanceof JsonString text && choices.contains(text.value()))) {
      return false;
    } else if (value instanceof JsonNumber number) {
      return acceptsNumber(number.value());
    } else if (!types.contains(value.type())) {
      return false;
    } else if (value instanceof JsonString string) {
      String text = string.value();
      return within("minLength", text.codePointCount(0, text.length()), "maxLength")
          && (pattern == null || pattern.matcher(text).find());
    } else if (value instanceof JsonArray array) {
      return within("minItems", array.items().size(), "maxItems") && acceptsItems(array.items());
    }
    return !(value instanceof JsonObject object) || acceptsMembers(object.members());
  }

  /**
   * A conversation is checked at every turn, so the items that the last list had are not read
   * again.
   */
  private boolean acceptsItems(List<JsonValue> found) {
    List<JsonValue> last = accepted.get();
    for (int i = 0; items != null && i < found.size(); i++) {
      if (!(last != null && i < last.size() && last.get(i).equals(found.get(i)))
          && !items.accepts(found.get(i))) {
        return false;
      }
    }
    accepted = new WeakReference<>(found);
    return true;
  }

  private boolean acceptsNumber(BigDecimal number) {
    return (types.contains("number") || (types.contains("integer") && number.scale() == 0))
        && (minimum == null || number.compareTo(minimum) >= 0)
        && (maximum == null || number.compareTo(maximum) <= 0);
  }

  private boolean acceptsMembers(Map<String, JsonValue> found) {
    for (Map.Entry<String, JsonValue> member : found.entrySet()) {
      PlainSchema schema = members.getOrDefault(member.getKey(), otherMembers);
      if (schema != null && !schema.accepts(member.getValue())) {
        return false;
      }
    }
    return within("minProperties", found.size(), "maxProperties")
        && found.keySet().containsAll(required);
  }

  private boolean within(String least, int count, String most) {
    return count >= counts.getOrDefault(least, 0) && count <= counts.getOrDefault(most, count);
  }
}
