package dev.writ.core.json;

import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads the optional parts of a JSON object, and makes changed copies of a value. */
public final class JsonValues {
  private JsonValues() {}

  /** A member that is an object. It is empty if it was left out. */
  public static JsonObject section(JsonObject parent, String key) {
    return parent.find(key).orElse(JsonObject.EMPTY).asObject();
  }

  /** A member that is a list. It is empty if it was left out. */
  public static List<JsonValue> items(JsonObject parent, String key) {
    return parent.find(key).map(JsonValue::asList).orElse(List.of());
  }

  /** A member that is a list of strings. It is empty if it was left out. */
  public static List<String> texts(JsonObject parent, String key) {
    return Lists.map(items(parent, key), JsonValue::asText);
  }

  /** Like {@link #section}, for a schema, where a member of another type counts as left out. */
  public static JsonObject objectOrEmpty(JsonObject parent, String key) {
    return parent.members().get(key) instanceof JsonObject object ? object : JsonObject.EMPTY;
  }

  /** The items of a member that is a list, or else its one value. None if it was left out. */
  public static List<JsonValue> oneOrMany(JsonObject parent, String key) {
    JsonValue value = parent.members().get(key);
    return value instanceof JsonArray list ? list.items() : Stream.ofNullable(value).toList();
  }

  /** The names of the members that either object has, in order. */
  public static Set<String> keys(JsonObject left, JsonObject right) {
    Set<String> keys = new TreeSet<>(left.members().keySet());
    keys.addAll(right.members().keySet());
    return keys;
  }

  /** An object with each member changed, in order. Any other value is returned as it is. */
  public static JsonValue mapMembers(
      JsonValue value, BiFunction<String, JsonValue, JsonValue> change) {
    if (!(value instanceof JsonObject object)) {
      return value;
    }
    Map<String, JsonValue> members = new LinkedHashMap<>(object.members());
    members.replaceAll(change);
    return JsonObject.of(members);
  }

  /** An object with one member changed, if it has it. Any other value is returned as it is. */
  public static JsonValue mapMember(JsonValue value, String key, UnaryOperator<JsonValue> change) {
    return value instanceof JsonObject object
        ? object.with(key, object.find(key).map(change).orElse(null))
        : value;
  }

  /** A list with each item changed. Any other value is returned as it is. */
  public static JsonValue mapItems(JsonValue value, UnaryOperator<JsonValue> change) {
    return value instanceof JsonArray list
        ? JsonArray.of(list.items().stream().map(change).toList())
        : value;
  }

  /** A copy in which the names of members and the scalars are changed, at any depth. */
  public static JsonValue mapLeaves(
      JsonValue value, UnaryOperator<String> names, UnaryOperator<JsonValue> scalars) {
    if (value instanceof JsonObject object) {
      Map<String, JsonValue> members = new HashMap<>();
      object
          .members()
          .forEach((key, old) -> members.put(names.apply(key), mapLeaves(old, names, scalars)));
      return JsonObject.of(members);
    }
    return value instanceof JsonArray
        ? mapItems(value, item -> mapLeaves(item, names, scalars))
        : scalars.apply(value);
  }
}
