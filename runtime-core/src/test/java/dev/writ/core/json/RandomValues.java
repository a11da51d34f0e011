package dev.writ.core.json;

import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes values from nothing but a schema, as a model does. */
record RandomValues(JsonValue root, Random random) {
  private static final int DEEPEST = 5;

  JsonValue next() {
    return of(root, 0);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private JsonValue of(JsonValue given, int depth) {
    JsonObject schema = SchemaChanges.resolve(given, root).asObject();
    List<JsonValue> branches = JsonValues.oneOrMany(schema, "anyOf");
    List<JsonValue> types = JsonValues.oneOrMany(schema, "type");
    List<JsonValue> listed =
        Stream.of("const", "enum", "examples")
            .flatMap(key -> JsonValues.oneOrMany(schema, key).stream())
            .toList();
    if (!branches.isEmpty()) {
      return of(depth > DEEPEST ? branches.get(0) : any(branches), depth + 1);
    }
    if (!listed.isEmpty()) {
      return any(listed);
    }
    int size = depth > DEEPEST ? 0 : random.nextInt(3);
    return switch (types.isEmpty() ? "string" : any(types).asText()) {
      case "null" -> JsonNull.NULL;
      case "boolean" -> Json.from(random.nextBoolean());
      case "integer" ->
          Json.from(
              random.nextLong(schema.find("maximum").map(JsonValue::asLong).orElse(1000L) + 1));
      case "number" -> Json.from(BigDecimal.valueOf(random.nextInt(100_000), 2));
      case "array" ->
          Json.from(
              Stream.generate(() -> of(schema.get("items"), depth + 1))
                  .limit(size)
                  .distinct()
                  .toList());
      case "object" -> object(schema, size, depth);
      default ->
          schema.find("pattern").isPresent()
              ? Json.from("" + random.nextInt(1000))
              : schema.find("format").isPresent()
                  ? Samples.of(Schema.trusted(schema.with("type", "string")))
                  : Json.from(any(List.of("", "a", "é 😀", "17")));
    };
  }

  private JsonValue object(JsonObject schema, int size, int depth) {
    Map<String, JsonValue> members = new TreeMap<>();
    new TreeMap<>(JsonValues.section(schema, "properties").members())
        .forEach(
            (name, member) -> {
              if (JsonValues.oneOrMany(schema, "required").contains(Json.from(name))
                  || random.nextBoolean()) {
                members.put(name, of(member, depth + 1));
              }
            });
    for (int i = 0;
        i < size && schema.members().get("additionalProperties") instanceof JsonObject value;
        i++) {
      members.put(
          of(schema.find("propertyNames").orElse(JsonObject.EMPTY), depth).asText(),
          of(value, depth + 1));
    }
    return JsonObject.of(members);
  }
}
