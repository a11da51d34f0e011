package dev.writ.spring.ai;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Replaces a schema's references by the definitions that they name. */
final class References {
  /** Definitions that each use another twice would otherwise double the schema at every level. */
  private static final int MAX_EXPANSIONS = 1000;

  private final Map<String, JsonValue> definitions = new HashMap<>();
  private final Set<String> open = new HashSet<>();
  private int expansions;

  private References() {}

  /** A reference that is recursive, or is past the limit, keeps only the type of its target. */
  static JsonValue inline(JsonValue schema) {
    References references = new References();
    JsonObject root = schema.asObject();
    for (String keyword : List.of("$defs", "definitions")) {
      if (root.members().get(keyword) instanceof JsonObject named) {
        named
            .members()
            .forEach((name, each) -> references.definitions.put("#/" + keyword + "/" + name, each));
      }
    }
    references.definitions.put("#", root);
    references.open.add("#");
    return references.expand(root.with("$defs", null).with("definitions", null));
  }

  private JsonValue expand(JsonValue value) {
    if (value instanceof JsonArray list) {
      return JsonArray.of(list.items().stream().map(this::expand).toList());
    }
    if (!(value instanceof JsonObject schema)) {
      return value;
    }
    Map<String, JsonValue> members = new HashMap<>();
    schema.members().forEach((name, member) -> members.put(name, expand(member)));
    if (members.get("$ref") instanceof JsonString reference
        && definitions.get(reference.value()) instanceof JsonObject target) {
      members.remove("$ref");
      resolve(reference.value(), target).members().forEach(members::putIfAbsent);
    }
    return JsonObject.of(members);
  }

  private JsonObject resolve(String reference, JsonObject target) {
    if (++expansions > MAX_EXPANSIONS || !open.add(reference)) {
      return Json.object().with("type", target.members().get("type"));
    }
    JsonObject expanded = expand(target).asObject();
    open.remove(reference);
    return expanded;
  }
}
