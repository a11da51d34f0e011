package dev.writ.core.json;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The members that a schema has gained since a run pinned it, at any depth. A Java record writes
 * them even when nobody set them, and the run must go on seeing values as it recorded them. A
 * member that the pinned schema had room for is not among them, since the run may have used it.
 */
public record AddedMembers(JsonValue then, JsonValue now) {
  public static final AddedMembers NONE = new AddedMembers(JsonObject.EMPTY, JsonObject.EMPTY);

  public static AddedMembers between(Schema then, Schema now) {
    return then.equals(now) ? NONE : new AddedMembers(then.document(), now.document());
  }

  /** The value without those that its source, from which it was made, does not have. */
  public JsonValue without(JsonValue value, JsonValue source) {
    return equals(NONE) ? value : prune(value, source, List.of(then), List.of(now), false);
  }

  /** The value without those that are null. */
  public JsonValue withoutNulls(JsonValue value) {
    return equals(NONE) ? value : prune(value, null, List.of(then), List.of(now), true);
  }

  private JsonValue prune(
      JsonValue value,
      @Nullable JsonValue source,
      List<JsonValue> before,
      List<JsonValue> after,
      boolean onlyNulls) {
    List<JsonObject> old = alternatives(before, then);
    List<JsonObject> today = alternatives(after, now);
    if (value instanceof JsonArray list) {
      List<JsonValue> sources = source instanceof JsonArray items ? items.items() : List.of();
      List<JsonValue> items = new ArrayList<>();
      for (JsonValue item : list.items()) {
        JsonValue own = items.size() < sources.size() ? sources.get(items.size()) : null;
        items.add(prune(item, own, under(old, "items"), under(today, "items"), onlyNulls));
      }
      return JsonArray.of(items);
    }
    if (!(value instanceof JsonObject object) || today.isEmpty()) {
      return value;
    }
    boolean wasClosed = under(old, "additionalProperties").contains(Json.from(false));
    Map<String, JsonValue> kept = new HashMap<>();
    for (Map.Entry<String, JsonValue> member : object.members().entrySet()) {
      String name = member.getKey();
      JsonValue own = source instanceof JsonObject given ? given.members().get(name) : null;
      List<JsonValue> was = declared(old, name);
      List<JsonValue> is = declared(today, name);
      if (was.isEmpty() && !is.isEmpty() && wasClosed) {
        if (onlyNulls ? member.getValue() != JsonNull.NULL : own != null) {
          kept.put(name, member.getValue());
        }
      } else if (was.isEmpty()) {
        String others = "additionalProperties";
        kept.put(
            name,
            prune(member.getValue(), own, under(old, others), under(today, others), onlyNulls));
      } else {
        kept.put(name, prune(member.getValue(), own, was, is, onlyNulls));
      }
    }
    return JsonObject.of(kept);
  }

  /** These schemas, and all that they refer to or combine. */
  private static List<JsonObject> alternatives(List<JsonValue> schemas, JsonValue root) {
    Set<JsonObject> found = new LinkedHashSet<>();
    Deque<JsonValue> queue = new ArrayDeque<>(schemas);
    while (!queue.isEmpty()) {
      if (SchemaChanges.resolve(queue.remove(), root) instanceof JsonObject schema
          && found.add(schema)) {
        Stream.of("anyOf", "oneOf", "allOf")
            .forEach(keyword -> queue.addAll(JsonValues.oneOrMany(schema, keyword)));
      }
    }
    return List.copyOf(found);
  }

  private static List<JsonValue> declared(List<JsonObject> schemas, String member) {
    return under(
        schemas.stream().map(schema -> JsonValues.objectOrEmpty(schema, "properties")).toList(),
        member);
  }

  private static List<JsonValue> under(List<JsonObject> objects, String key) {
    return objects.stream()
        .flatMap(object -> Stream.ofNullable(object.members().get(key)))
        .toList();
  }
}
