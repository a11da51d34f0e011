package dev.writ.core.agent;

import static dev.writ.core.agent.Schemas.TEXT;

import dev.writ.core.tool.ToolValue;
import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** The tool {@code artifacts.write}. */
final class ArtifactWriter {
  private static final JsonObject NAME =
      TEXT.with("minLength", 1)
          .with("maxLength", 255)
          .with("description", "A file name, such as report.md");

  static final Tool<JsonValue> TOOL =
      ToolValue.builtIn(
              "artifacts.write",
              EffectKind.IDEMPOTENT,
              "",
              Schemas.object(Map.of("name", NAME, "text", TEXT), "name", "text"),
              Schemas.object(Map.of("artifact", TEXT), "artifact"),
              ArtifactWriter::write)
          .description("Stores text as a file that belongs to this run, and returns its digest.")
          .spends(Budget.ARTIFACT_BYTES, input -> BigDecimal.valueOf(bytes(input).length));

  private ArtifactWriter() {}

  private static Map<String, ?> write(JsonValue input, ToolCall call) throws Exception {
    String name = input.asObject().get("name").asText();
    return Map.of("artifact", call.artifact(name, new ByteArrayInputStream(bytes(input))));
  }

  private static byte[] bytes(JsonValue input) {
    return input.asObject().get("text").asText().getBytes(StandardCharsets.UTF_8);
  }
}
