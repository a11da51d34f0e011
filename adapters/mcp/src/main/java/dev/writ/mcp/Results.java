package dev.writ.mcp;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a call gives its step: the result's {@code content} and {@code structuredContent}. */
final class Results {
  private static final String CONTENT =
      """
      {"type": "array", "items": {"type": "object", "properties": {
        "type": {"type": "string", "examples": ["text"]}, "text": {"type": "string"}}}}
      """;

  private Results() {}

  /** Of any tool's output. */
  static JsonObject schema() {
    return schema(JsonObject.EMPTY).with("required", List.of("content"));
  }

  /** Of an output that must have structured content of this shape. */
  static JsonObject schema(JsonValue structured) {
    return Json.object()
        .with("type", "object")
        .with("required", List.of("content", "structuredContent"))
        .with(
            "properties", Map.of("content", Json.parse(CONTENT), "structuredContent", structured));
  }

  static JsonObject output(JsonObject result) {
    return Json.object()
        .with("content", result.find("content").orElse(JsonArray.of(List.of())))
        .with("structuredContent", result.find("structuredContent").orElse(null));
  }

  static boolean isError(JsonObject result) {
    return Json.from(true).equals(result.members().get("isError"));
  }

  /** The texts of the content, each on a line. */
  static String text(JsonObject result) {
    return Rpc.list(result, "content").stream()
        .filter(JsonObject.class::isInstance)
        .flatMap(part -> Rpc.text(part.asObject(), "text").stream())
        .collect(Collectors.joining("\n"));
  }
}
