package dev.writ.core.json;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes up a value that has the shape of a schema, for a dry run. It may break a constraint. */
public final class Samples {
  private static final int MAX_VALUES = 1000;
  private static final int MAX_DEPTH = 12;
  private static final Map<String, String> FORMATS =
      Map.of(
          "date-time", "1970-01-01T00:00:00Z",
          "date", "1970-01-01",
          "time", "00:00:00Z",
          "duration", "PT0S",
          "uuid", "00000000-0000-0000-0000-000000000000",
          "uri", "urn:simulated",
          "email", "simulated@example.com");

  private final JsonValue root;
  private int values;

  private Samples(JsonValue root) {
    this.root = root;
  }

  /** JSON's {@code null} if the schema says nothing about the shape. */
  public static JsonValue of(Schema schema) {
    return new Samples(schema.document()).sample(schema.document(), 0);
  }

  private JsonValue sample(JsonValue document, int depth) {
    if (!(document instanceof JsonObject schema) || depth > MAX_DEPTH || ++values > MAX_VALUES) {
      return JsonNull.NULL;
    }
    return schema
        .find("const")
        .or(() -> schema.find("default"))
        .or(() -> first(schema, "examples"))
        .or(() -> first(schema, "enum"))
        .or(() -> referred(schema).or(() -> alternative(schema)).map(it -> sample(it, depth + 1)))
        .orElseGet(() -> ofType(schema, depth));
  }

  private JsonValue ofType(JsonObject schema, int depth) {
    String type =
        first(schema, "type")
            .map(JsonValue::asText)
            .orElse(schema.find("properties").isPresent() ? "object" : "null");
    return switch (type) {
      case "object" ->
          JsonValues.mapMembers(
              JsonValues.section(schema, "properties"),
              (name, member) -> sample(member, depth + 1));
      case "array" -> {
        JsonValue item = sample(schema.find("items").orElse(JsonNull.NULL), depth + 1);
        yield JsonArray.of(item == JsonNull.NULL ? List.of() : List.of(item));
      }
      case "string" ->
          Json.from(
              FORMATS.getOrDefault(
                  schema.find("format").map(JsonValue::asText).orElse(""), "simulated"));
      case "integer", "number" -> schema.find("minimum").orElse(Json.from(1));
      case "boolean" -> Json.from(true);
      default -> JsonNull.NULL;
    };
  }

  private Optional<JsonValue> referred(JsonObject schema) {
    return schema.find("$ref").map(reference -> SchemaChanges.target(reference.asText(), root));
  }

  private static Optional<JsonValue> alternative(JsonObject schema) {
    return Stream.of("anyOf", "oneOf", "allOf")
        .flatMap(keyword -> schema.find(keyword).stream())
        .flatMap(options -> options.asList().stream())
        .filter(option -> !option.equals(Json.object().with("type", "null")))
        .findFirst();
  }

  private static Optional<JsonValue> first(JsonObject schema, String keyword) {
    return JsonValues.oneOrMany(schema, keyword).stream().findFirst();
  }
}
