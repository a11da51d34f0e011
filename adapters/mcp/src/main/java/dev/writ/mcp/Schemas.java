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
   * Renames what must be left to the server to check, which is then still pinned and shown. A
   * {@code format} is only an annotation in JSON Schema, and becomes {@code x-format}. A {@code
   * pattern} that cannot run in linear time, such as a common one for e-mail addresses, becomes
   * {@code x-pattern}.
   */
  static JsonValue usable(JsonValue value) {
    if (value instanceof JsonArray list) {
      return JsonArray.of(list.items().stream().map(Schemas::usable).toList());
    } else if (value instanceof JsonObject schema) {
      Map<String, JsonValue> members = new HashMap<>();
      schema
          .members()
          .forEach(
              (key, member) -> {
                boolean left =
                    (key.equals("format") && member instanceof JsonString)
                        || isUnusablePattern(key, member);
                members.put(left ? "x-" + key : key, usable(key, member));
              });
      return JsonObject.of(members);
    }
    return value;
  }

  /** A property may have any name, even that of a keyword which holds a value. */
  private static JsonValue usable(String keyword, JsonValue member) {
    if (keyword.equals("properties") && member instanceof JsonObject named) {
      Map<String, JsonValue> properties = new HashMap<>(named.members());
      properties.replaceAll((name, schema) -> usable(schema));
      return JsonObject.of(properties);
    }
    return DATA.contains(keyword) ? member : usable(member);
  }

  private static boolean isUnusablePattern(String key, JsonValue member) {
    return key.equals("pattern")
        && member instanceof JsonString
        && fault(Json.object().with(key, member)).isPresent();
  }
}
