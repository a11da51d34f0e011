package dev.writ.mcp;

import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Servers' schemas as the engine can use them. */
final class Schemas {
  /** The keywords that hold values. Any other may hold schemas. */
  static final Set<String> DATA = Set.of("const", "default", "enum", "examples");

  private Schemas() {}

  /** Why the engine would refuse a schema. It checks one whenever a tool is made. */
  static Optional<Failure> fault(JsonValue schema) {
    try {
      Tool.of("check", EffectKind.READ, schema, (input, call) -> input);
      return Optional.empty();
    } catch (WritException e) {
      return Optional.of(e.failure());
    }
  }

  /**
   * Renames each {@code pattern} that cannot run in linear time, such as a common one for e-mail
   * addresses, to {@code x-pattern}. It is then pinned and shown, and left to the server to check.
   */
  static JsonValue usable(JsonValue value) {
    if (value instanceof JsonArray list) {
      return JsonArray.of(list.items().stream().map(Schemas::usable).toList());
    } else if (value instanceof JsonObject schema) {
      Map<String, JsonValue> members = new HashMap<>();
      schema
          .members()
          .forEach(
              (key, member) ->
                  members.put(
                      isUnusablePattern(key, member) ? "x-pattern" : key,
                      DATA.contains(key) ? member : usable(member)));
      return JsonObject.of(members);
    }
    return value;
  }

  private static boolean isUnusablePattern(String key, JsonValue member) {
    return key.equals("pattern")
        && member instanceof JsonString
        && fault(Json.object().with(key, member)).isPresent();
  }
}
