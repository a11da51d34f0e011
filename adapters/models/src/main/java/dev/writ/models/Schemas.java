package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.writ.json.JsonValue;
import dev.writ.model.ModelRequest;

/** Writes the JSON Schema of an object for a model to read. */
final class Schemas {
  private Schemas() {}

  /**
   * The same schema with its properties in the order of {@code required}, which is a record's
   * declared order. A model writes fields as they are listed, and a reason must precede its
   * verdict.
   */
  static ObjectNode ordered(JsonValue schema) {
    ObjectNode root = Wire.of(schema) instanceof ObjectNode object ? object : Wire.object();
    order(root);
    // Both go without saying for an object, but providers refuse a schema that omits them.
    root.put("type", "object").withObjectProperty("properties");
    return root;
  }

  private static void order(JsonNode node) {
    if (node.path("properties") instanceof ObjectNode properties
        && node.path("required").isArray()) {
      ObjectNode sorted = Wire.object().setAll(properties);
      properties.removeAll();
      for (JsonNode name : node.path("required")) {
        if (sorted.has(name.asText())) {
          properties.set(name.asText(), sorted.get(name.asText()));
        }
      }
      properties.setAll(sorted);
    }
    node.forEach(Schemas::order);
  }

  /** The system prompt, with the output schema in words for a provider that cannot enforce it. */
  static String instructions(ModelRequest request) {
    return request
        .output()
        .map(
            schema ->
                (request.instructions()
                        + "\n\nYour final answer must be one JSON object, with no other text and no"
                        + " code fence, that fits this JSON Schema:\n"
                        + ordered(schema))
                    .strip())
        .orElse(request.instructions());
  }
}
