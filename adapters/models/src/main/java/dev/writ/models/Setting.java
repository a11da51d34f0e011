package dev.writ.models;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.json.Json;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.List;

/**
 * One allowed setting.
 *
 * @param field where its value goes in a request, as a JSON Pointer; empty if code reads it
 */
record Setting(String name, JsonObject schema, String field) {
  static Setting text(String name) {
    return new Setting(name, type("string").with("minLength", 1), "");
  }

  static Setting texts(String name) {
    return new Setting(
        name, type("array").with("items", text(name).schema).with("minItems", 1), "");
  }

  static Setting flag(String name) {
    return new Setting(name, type("boolean"), "");
  }

  static Setting choice(String name, String... values) {
    return new Setting(name, type("string").with("enum", List.of(values)), "");
  }

  static Setting number(String name, int min, int max) {
    return new Setting(name, type("number").with("minimum", min).with("maximum", max), "");
  }

  static Setting whole(String name, long min, long max) {
    return new Setting(name, type("integer").with("minimum", min).with("maximum", max), "");
  }

  /** It has no type, because a validator's complaint could quote a key pasted here by mistake. */
  static Setting secret(String name) {
    return new Setting(
        name, Json.object().with("description", "A reference, such as {env: NAME}."), "");
  }

  private static JsonObject type(String name) {
    return Json.object().with("type", name);
  }

  /** A copy whose value is sent as it is. */
  Setting sentAs(String pointer) {
    return new Setting(name, schema, pointer);
  }

  /** Puts the value, if there is one and it has a field, into a request. */
  void copy(JsonObject values, ObjectNode request) {
    if (!field.isEmpty() && values.find(name).isPresent()) {
      int last = field.lastIndexOf('/');
      ObjectNode parent = last == 0 ? request : request.withObject(field.substring(0, last));
      parent.set(field.substring(last + 1), Wire.of(values.get(name)));
    }
  }

  /** Checks a scalar that no manifest's compiler has seen. */
  boolean accepts(JsonValue value) {
    return switch (schema.find("type").map(JsonValue::asText).orElse("")) {
      case "" -> true;
      case "integer" ->
          value instanceof JsonNumber number
              && number.value().scale() == 0
              && number.value().compareTo(schema.get("minimum").asNumber()) >= 0
              && number.value().compareTo(schema.get("maximum").asNumber()) <= 0;
      case "string" ->
          value instanceof JsonString text
              && !text.value().isEmpty()
              && schema.find("enum").map(all -> all.asList().contains(value)).orElse(true);
      default -> schema.get("type").asText().equals(value.type());
    };
  }
}
