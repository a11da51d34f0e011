package dev.writ.core.agent;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;

/** The schemas of agents and models. Runs pin them, so they may never change. */
final class Schemas {
  private static final JsonObject TEXT = Json.object().with("type", "string");
  private static final JsonObject CALLS =
      array(object(Map.of("id", TEXT, "name", TEXT, "arguments", TEXT), "id", "name", "arguments"));
  private static final JsonObject MESSAGE =
      open(
          Map.of(
              "role",
              Map.of("enum", List.of("user", "assistant", "tool")),
              "text",
              TEXT,
              "calls",
              CALLS),
          "role",
          "text");

  static final JsonObject REQUEST =
      open(
          Map.of(
              "messages",
              array(MESSAGE),
              "maxOutputTokens",
              Map.of("type", "integer", "minimum", 1)),
          "messages",
          "maxOutputTokens");
  static final JsonObject REPLY = open(Map.of("message", MESSAGE, "stop", TEXT), "message", "stop");
  static final JsonObject AGENT_INPUT =
      object(Map.of("prompt", JsonObject.EMPTY, "messages", array(MESSAGE)), "prompt");
  static final JsonObject AGENT_TEXT = object(Map.of("text", TEXT), "text");

  private Schemas() {}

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
