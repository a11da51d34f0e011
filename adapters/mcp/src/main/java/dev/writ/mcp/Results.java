package dev.writ.mcp;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolCall;
import java.io.ByteArrayInputStream;
import java.util.Base64;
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

  static JsonObject output(JsonObject result, ToolCall call) {
    JsonValue content = result.find("content").orElse(JsonArray.of(List.of()));
    return Json.object()
        .with(
            "content",
            content instanceof JsonArray parts
                ? JsonArray.of(parts.items().stream().map(part -> stored(part, call)).toList())
                : content)
        .with("structuredContent", result.find("structuredContent").orElse(null));
  }

  /**
   * A picture, a sound or a resource's blob becomes an attachment, so that no model is told it as
   * Base64 text.
   */
  private static JsonValue stored(JsonValue content, ToolCall call) {
    if (!(content instanceof JsonObject part)) {
      return content;
    }
    String type = Rpc.text(part, "type").orElse("");
    return switch (type) {
      case "image", "audio" -> withFile(part, "data", type, call);
      case "resource" ->
          part.members().get("resource") instanceof JsonObject resource
              ? part.with(
                  "resource",
                  withFile(
                      resource,
                      "blob",
                      Rpc.text(resource, "uri").orElse(type).replaceFirst("(?s).*/", ""),
                      call))
              : part;
      default -> part;
    };
  }

  /**
   * A server may have carried out a write, so a part that is malformed stays as it came and fails
   * nothing.
   */
  private static JsonObject withFile(JsonObject part, String member, String name, ToolCall call) {
    if (!(part.members().get(member) instanceof JsonString base64)) {
      return part;
    }
    byte[] bytes;
    try {
      bytes = Base64.getDecoder().decode(base64.value().replaceAll("\\s", ""));
    } catch (IllegalArgumentException notBase64) {
      return part;
    }
    String type =
        Rpc.text(part, "mimeType")
            .filter(given -> given.matches("[\\w.+-]+/[\\w.+-]+(;.*)?"))
            .orElse("application/octet-stream");
    return part.with(member, null)
        .with("file", call.attach(name, type, new ByteArrayInputStream(bytes)).toJson());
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
