package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** {@code files.read}. */
final class ReadFile {
  private static final String INPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["path"],
       "properties": {
         "path": {"type": "string", "minLength": 1,
                  "description": "The file, relative to the workspace."}}}
      """;
  private static final String OUTPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["text"],
       "properties": {"text": {"type": "string", "description": "The file's content."}}}
      """;

  static final Tool<JsonValue> TOOL =
      Tool.of("files.read", EffectKind.READ, Json.parse(INPUT), ReadFile::read)
          .description("Reads the whole of a UTF-8 text file.")
          .returns(Json.parse(OUTPUT))
          .maxDispatches(Workspace.DISPATCHES)
          .resolver(new PathResolver(Grant.FILES_READ))
          .simulate(input -> Json.object().with("text", ""));

  private ReadFile() {}

  private static JsonValue read(JsonValue input, ToolCall call) throws IOException {
    String name = input.asObject().get("path").asText();
    Path file = Workspace.of(call).locate(name);
    int max = call.maxResultBytes();
    try {
      var attributes =
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (!attributes.isRegularFile()) {
        throw new IOException(
            attributes.isDirectory()
                ? "it is a folder; use files.list"
                : "it is not a regular file");
      }
      checkSize(name, attributes.size(), "bytes", max);
      String text =
          TextFile.read(file, max)
              .orElseThrow(
                  () -> new IOException("it is binary, or text in another encoding than UTF-8"));
      JsonValue result = Json.object().with("text", text);
      checkSize(name, result.byteSize(), "bytes as JSON", max);
      return result;
    } catch (IOException e) {
      throw Refusals.cannot("read", name, e);
    }
  }

  private static void checkSize(String name, long size, String unit, int max) {
    if (size > max) {
      throw Refusals.of(
          ErrorCode.LIMIT_EXCEEDED,
          "Cannot read '"
              + name
              + "': it has "
              + size
              + " "
              + unit
              + ", and a result may have "
              + max
              + ". Split the file, or raise the host's payload limit.");
    }
  }
}
