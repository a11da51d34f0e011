package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.spi.TextFile;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.IOException;

/** {@code files.read}. Stored runs pin its description, which therefore names only UTF-8. */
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
          .resolver(ReadableFiles.resolver())
          .simulate(input -> Json.object().with("text", ""));

  private ReadFile() {}

  private static JsonValue read(JsonValue input, ToolCall call) throws IOException {
    String name = input.asObject().get("path").asText();
    int max = call.maxResultBytes();
    String text =
        TextFile.detect(ReadableFiles.read(name, call, max))
            .orElseThrow(
                () ->
                    Refusals.of(
                        ErrorCode.TOOL_FAILED, "Cannot read '" + name + "': it is binary."));
    JsonValue result = Json.object().with("text", text);
    if (result.byteSize() > max) {
      throw Refusals.of(
          ErrorCode.LIMIT_EXCEEDED,
          "Cannot read '%s': it has %s bytes as JSON, and a result may have %s. Split the file, or raise the host's payload limit."
              .formatted(name, result.byteSize(), max));
    }
    return result;
  }
}
