package dev.writ.mcp;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolProvider;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** Reads a manifest's {@code mcp} section into the calls that a Java host would make. */
final class McpProvider implements ToolProvider {
  private static final String SETTINGS =
      """
      {"type": "object", "additionalProperties": false, "properties": {
        "command": {"type": "array", "minItems": 1, "items": {"type": "string"}},
        "cwd": {"type": "string", "minLength": 1},
        "env": {"type": "object", "additionalProperties": {"type": ["string", "object"]}},
        "url": {"type": "string"},
        "headers": {"type": "object", "additionalProperties": {
          "type": ["string", "object", "array"], "items": {"type": ["string", "object"]}}},
        "legacy": {"type": "boolean"},
        "connectTimeout": {"type": "string"},
        "tools": {"type": "object", "additionalProperties": {
          "type": "object", "additionalProperties": false, "properties": {
            "kind": {"enum": ["read", "idempotent", "once"]},
            "name": {"type": "string", "minLength": 1},
            "actions": {"type": "array", "items": {"type": "string"}},
            "timeout": {"type": "string"},
            "structuredContent": {"type": "object"}}}}}}
      """;

  private final Mcp client;

  McpProvider(Mcp client) {
    this.client = client;
  }

  @Override
  public String section() {
    return "mcp";
  }

  @Override
  public JsonObject settingsSchema() {
    return Json.parse(SETTINGS).asObject();
  }

  @Override
  public Component configure(Declaration entry) {
    String name = entry.name();
    JsonObject settings = entry.settings();
    Set<String> members = entry.members();
    McpServer server = server(name, settings);
    JsonObject declared = Rpc.object(settings, "tools");
    for (String tool : declared.members().keySet()) {
      // A misspelt name would otherwise leave the real tool without its actions.
      if (!members.contains(tool)) {
        throw Server.invalid(
            "'tools' has %s, but nothing uses mcp:%s/%s. Correct the name, or remove it."
                .formatted(tool, name, tool));
      }
    }
    List<Tool<JsonValue>> tools =
        members.stream().map(tool -> tool(server, tool, Rpc.object(declared, tool))).toList();
    return registry -> tools.forEach(registry::add);
  }

  private McpServer server(String name, JsonObject settings) {
    if (settings.find("command").isPresent() == settings.find("url").isPresent()) {
      throw Server.invalid("Give the server either a 'command' or a 'url'.");
    }
    McpServer server =
        settings.find("url").isPresent()
            ? client.server(name, url(settings.get("url").asText()))
            : client.server(name, texts(settings.get("command")));
    for (var variable : Rpc.object(settings, "env").members().entrySet()) {
      server = server.env(variable.getKey(), variable.getValue());
    }
    for (var header : Rpc.object(settings, "headers").members().entrySet()) {
      List<JsonValue> parts =
          header.getValue() instanceof JsonArray list ? list.items() : List.of(header.getValue());
      server = server.header(header.getKey(), parts.toArray());
    }
    server = with(server, settings.find("cwd"), (it, folder) -> it.cwd(folder.asText()));
    server = with(server, settings.find("legacy"), (it, on) -> on.asBoolean() ? it.legacy() : it);
    return with(
        server,
        settings.find("connectTimeout"),
        (it, time) -> it.connectTimeout(time.asDuration()));
  }

  private static Tool<JsonValue> tool(McpServer server, String name, JsonObject settings) {
    String kind = Rpc.text(settings, "kind").orElse("once");
    Tool<JsonValue> tool =
        server.tool(
            EffectKind.valueOf(kind.toUpperCase(Locale.ROOT)),
            name,
            Rpc.text(settings, "name").orElse(name));
    tool = with(tool, settings.find("timeout"), (it, time) -> it.timeout(time.asDuration()));
    tool =
        with(
            tool,
            settings.find("actions"),
            (it, tags) -> it.actions(texts(tags).toArray(String[]::new)));
    return with(
        tool, settings.find("structuredContent"), (it, shape) -> it.returns(Results.schema(shape)));
  }

  private static <T> T with(T value, Optional<JsonValue> setting, BiFunction<T, JsonValue, T> set) {
    return setting.map(given -> set.apply(value, given)).orElse(value);
  }

  private static URI url(String text) {
    try {
      return new URI(text);
    } catch (URISyntaxException e) {
      throw Server.invalid("'url' is not a URL: " + e.getReason() + ".");
    }
  }

  private static List<String> texts(JsonValue list) {
    return list.asList().stream().map(JsonValue::asText).toList();
  }
}
