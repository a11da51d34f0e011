package dev.writ.testkit.contract;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A host's provider: each entry under {@code tables} is a file, with a tool for each key that the
 * manifest mentions.
 */
class TableProviderTest extends ToolProviderContract {
  private Path file;

  class Tables implements ToolProvider {
    @Override
    public String section() {
      return "tables";
    }

    @Override
    public JsonObject settingsSchema() {
      return Json.parse(
              "{\"type\":\"object\",\"required\":[\"file\"],\"properties\":{\"file\":{\"type\":\"string\"}}}")
          .asObject();
    }

    @Override
    public Component configure(Declaration declared) {
      Path table = Path.of(declared.settings().get("file").asText());
      return registry ->
          declared
              .members()
              .forEach(
                  key -> registry.add(tool("tables:" + declared.name() + "/" + key, table, key)));
    }
  }

  Tool<JsonValue> tool(String name, Path table, String key) {
    return Tool.read(
        name, JsonValue.class, input -> Json.parse(Files.readString(table)).asObject().get(key));
  }

  @BeforeEach
  void write(@TempDir Path folder) throws IOException {
    file = Files.writeString(folder.resolve("rates.json"), "{\"vat\":19}");
  }

  @Override
  protected Component component() {
    return registry -> registry.provide(ToolProvider.class, new Tables());
  }

  @Override
  protected String section() {
    return "tables";
  }

  @Override
  protected Object settings() {
    return Map.of("file", file.toString());
  }

  @Override
  protected String uses(String entry) {
    return "tables:" + entry + "/vat";
  }

  @Override
  protected Object input() {
    return Map.of();
  }

  @Override
  protected void disconnect() throws IOException {
    Files.delete(file);
  }
}
