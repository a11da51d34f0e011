package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.spi.AtomicFile;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SyncFailedException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** {@code files.write}. */
final class WriteFile {
  private static final String INPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["path", "text"],
       "properties": {
         "path": {"type": "string", "minLength": 1,
                  "description": "The file, relative to the workspace."},
         "text": {"type": "string", "description": "The whole new content."}}}
      """;
  private static final String OUTPUT =
      """
      {"type": "object", "additionalProperties": false, "required": ["path", "artifact"],
       "properties": {
         "path": {"type": "string", "description": "The file that was written."},
         "artifact": {"type": "string", "description": "The digest of the bytes written."}}}
      """;

  static final Tool<JsonValue> TOOL =
      Tool.of("files.write", EffectKind.IDEMPOTENT, Json.parse(INPUT), WriteFile::write)
          .description("Creates or replaces a UTF-8 text file, and any missing folder above it.")
          .returns(Json.parse(OUTPUT))
          .maxDispatches(Workspace.DISPATCHES)
          .resolver(new PathResolver(Grant.FILES_WRITE))
          .spends(
              Budget.ARTIFACT_BYTES,
              input -> BigDecimal.valueOf(text(input).getBytes(StandardCharsets.UTF_8).length))
          .simulate(WriteFile::simulate);

  private WriteFile() {}

  private static JsonValue write(JsonValue input, ToolCall call) throws IOException {
    String name = input.asObject().get("path").asText();
    byte[] bytes = bytes(input);
    // Stored first, so that no file changes without its artifact.
    String artifact = call.artifact(name, new ByteArrayInputStream(bytes));
    Path file = Workspace.of(call).locate(name);
    try {
      if (Files.isRegularFile(file) && !Files.isWritable(file)) {
        throw new IOException("it is read-only");
      }
      AtomicFile.replace(file, out -> out.write(bytes));
    } catch (SyncFailedException e) {
      throw e; // The new content is visible by now, so this is no refusal.
    } catch (IOException e) {
      throw Refusals.cannot("write", name, e);
    }
    return Json.object().with("path", name).with("artifact", artifact);
  }

  private static JsonValue simulate(JsonValue input) throws NoSuchAlgorithmException {
    byte[] hash = MessageDigest.getInstance("SHA-256").digest(bytes(input));
    return input
        .asObject()
        .with("text", null)
        .with("artifact", "sha256:" + HexFormat.of().formatHex(hash));
  }

  private static String text(JsonValue input) {
    return input.asObject().get("text").asText();
  }

  private static byte[] bytes(JsonValue input) {
    String text = text(input);
    if (!StandardCharsets.UTF_8.newEncoder().canEncode(text)) {
      throw Refusals.of(
          ErrorCode.INVALID_INPUT,
          "The text has half of a surrogate pair, which UTF-8 cannot hold.");
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
