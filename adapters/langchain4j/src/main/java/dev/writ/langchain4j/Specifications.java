package dev.writ.langchain4j;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import dev.langchain4j.model.chat.request.json.JsonSchemaElement;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.PortableRequests;
import dev.writ.tool.ToolDescription;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Converts schemas, by way of a tool specification's JSON form. */
final class Specifications {
  /**
   * LangChain4j takes any schema for a parameter, and only these keywords around the parameters.
   */
  private static final Set<String> ROOT_KEYWORDS =
      Set.of("type", "description", "properties", "required", "$defs");

  private Specifications() {}

  /** What is left out of the schema is still checked by the gate. */
  static ToolSpecification of(ToolDescription tool) {
    Map<String, JsonValue> keywords =
        new HashMap<>(PortableRequests.schema(tool.input()).asObject().members());
    keywords.keySet().retainAll(ROOT_KEYWORDS);
    return ToolSpecification.fromJson(
        Json.object()
            .with("name", tool.name())
            .with("description", tool.description().isEmpty() ? null : tool.description())
            .with("parameters", keywords)
            .toString());
  }

  static JsonValue input(ToolSpecification tool) {
    return Json.parse(tool.toJson())
        .asObject()
        .find("parameters")
        .orElse(Json.object().with("type", "object"));
  }

  static Optional<JsonValue> schema(@Nullable JsonSchemaElement root) {
    if (root instanceof JsonObjectSchema object) {
      return Optional.of(
          input(ToolSpecification.builder().name("answer").parameters(object).build()));
    }
    return root instanceof JsonRawSchema raw
        ? Optional.of(Json.parse(raw.schema()))
        : Optional.empty();
  }
}
