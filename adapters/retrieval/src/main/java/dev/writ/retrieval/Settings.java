package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Checks settings, and writes the schemas of settings, inputs and outputs. */
final class Settings {
  static final JsonObject TEXT = Json.object().with("type", "string");
  static final JsonObject WORDS = TEXT.with("minLength", 1);
  static final JsonObject QUERY = WORDS.with("maxLength", 4096);
  static final JsonObject OBJECT = Json.object().with("type", "object");

  /** Only the shape: {@link Vectors} checks thousands of numbers far faster than a schema would. */
  static final JsonObject VECTOR = Json.object().with("type", "array");

  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_-]{0,63}");

  private Settings() {}

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  static WritException invalid(String message, Object... details) {
    return new WritException(ErrorCode.INVALID_INPUT, message.formatted(details));
  }

  static String name(String name) {
    if (!NAME.matcher(name).matches()) {
      throw invalid(
          "A name starts with a letter and has up to 64 letters, digits, _ and -. Found '%s'.",
          name);
    }
    return name;
  }

  static int between(int least, int most, String setting, int value) {
    if (value < least || value > most) {
      throw invalid("%s must be from %s to %s, not %s.", setting, least, most, value);
    }
    return value;
  }

  static JsonObject object(Map<String, ?> properties, String... required) {
    return OBJECT
        .with("properties", properties)
        .with("required", List.of(required))
        .with("additionalProperties", false);
  }

  static JsonObject list(JsonValue items) {
    return Json.object().with("type", "array").with("items", items);
  }

  static JsonObject whole(int least, int most) {
    return Json.object().with("type", "integer").with("minimum", least).with("maximum", most);
  }

  static JsonObject oneOf(List<String> choices) {
    return TEXT.with("enum", choices);
  }

  static Optional<String> text(JsonValue object, String member) {
    return object.asObject().find(member).map(JsonValue::asText);
  }

  static Optional<Integer> number(JsonValue object, String member) {
    return object.asObject().find(member).map(value -> Math.toIntExact(value.asLong()));
  }

  static List<JsonValue> items(JsonValue object, String member) {
    return object.asObject().find(member).map(JsonValue::asList).orElse(List.of());
  }

  static List<String> texts(JsonValue object, String member) {
    return items(object, member).stream().map(JsonValue::asText).toList();
  }
}
