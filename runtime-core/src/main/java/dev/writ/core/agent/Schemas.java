package dev.writ.core.agent;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;

/** The schemas of agents and models. Runs pin them, so they may never change. */
final class Schemas {
  static final JsonObject TEXT = Json.object().with("type", "string");
  private static final JsonObject CALLS =
      array(object(Map.of("id", TEXT, "name", TEXT, "arguments", TEXT), "id", "name", "arguments"));
  private static final JsonObject ROLE =
      Json.object().with("enum", List.of("user", "assistant", "tool"));
  private static final JsonObject MESSAGE =
      open(Map.of("role", ROLE, "text", TEXT, "calls", CALLS), "role", "text");
  private static final JsonObject COUNT = Json.object().with("type", "integer").with("minimum", 1);

  static final JsonObject REQUEST =
      open(
          Map.of("messages", array(MESSAGE), "maxOutputTokens", COUNT),
          "messages",
          "maxOutputTokens");
  static final JsonObject REPLY = open(Map.of("message", MESSAGE, "stop", TEXT), "message", "stop");

  static final JsonObject AGENT_TEXT = object(Map.of("text", TEXT), "text");

  private Schemas() {}

  static JsonObject agentInput(JsonValue prompt) {
    return around("prompt", prompt, Map.of("messages", array(MESSAGE)));
  }

  /**
   * An object with one required member. References start from the root, so definitions move up to
   * it.
   */
  static JsonObject around(String member, JsonValue schema, Map<String, JsonValue> optional) {
    JsonValue definitions =
        schema instanceof JsonObject keywords ? keywords.find("$defs").orElse(null) : null;
    return object(
            JsonObject.of(optional)
                .with(member, definitions == null ? schema : schema.asObject().with("$defs", null))
                .members(),
            member)
        .with("$defs", definitions);
  }

  static JsonObject object(Map<String, ?> properties, String... required) {
    return open(properties, required).with("additionalProperties", false);
  }

  private static JsonObject open(Map<String, ?> properties, String... required) {
    return Json.object()
        .with("type", "object")
        .with("properties", properties)
        .with("required", List.of(required));
  }

  private static JsonObject array(JsonValue items) {
    return Json.object().with("type", "array").with("items", items);
  }
}
