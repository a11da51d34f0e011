package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolDescription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A program, in any language, that offers tools over standard input and output. Each of its tools
 * is named {@code extensions:NAME/TOOL}. Immutable: each setting returns a copy.
 *
 * <p>{@code policy.commands} must grant the command. It is started anew for each call, and must
 * then agree with what is declared here. <b>On the host it is in no sandbox.</b>
 *
 * <p>A manifest's settings have the names of these methods, and each of its tools has {@code
 * effect}, {@code input}, {@code output}, {@code description} and {@code actions}. If the program
 * ends before its handshake, the call fails and nothing happened. A call's progress messages may
 * together be as large as a result. An error's message is cut to 4,000 characters. If the program
 * gives no answer, the failure has the last 2,000 characters of standard error.
 */
public final class Extension implements Component {
  static final JsonObject SCHEMA =
      Json.parse(
              """
              {"type": "object", "additionalProperties": false, "required": ["command", "tools"],
               "properties": {
                 "command": {"type": "array", "minItems": 1, "items": {"type": "string"},
                             "description": "The program and its arguments. There is no shell."},
                 "cwd": {"type": "string", "minLength": 1, "description": "Default: the workspace."},
                 "env": {"type": "object", "additionalProperties": {"type": ["string", "object"]},
                         "description": "The whole environment: texts, or references to secrets."},
                 "timeout": %s,
                 "container": %s,
                 "tools": {"type": "object", "minProperties": 1, "additionalProperties": {
                   "type": "object", "additionalProperties": false, "required": ["input", "output"],
                   "properties": {
                     "effect": {"enum": ["read", "idempotent", "keyed", "once"], "description": "Default: once."},
                     "description": {"type": "string", "description": "What the tool does, for models."},
                     "input": {"type": "object", "description": "A JSON Schema."},
                     "output": {"type": "object", "description": "A JSON Schema."},
                     "actions": {"type": "array", "items": {"type": "string"},
                                 "description": "The tags that action: rules match."}}}}}}
              """
                  .formatted(Settings.DURATION, Container.SCHEMA))
          .asObject();

  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_.-]*");

  private final String name;
  private final Settings settings;
  private final @Nullable Isolation isolation;
  private final Map<String, Tool<JsonValue>> tools = new TreeMap<>();

  private Extension(String name, JsonObject json, @Nullable Isolation isolation) {
    this.name = checked(name);
    this.settings = new Settings(json);
    this.isolation = isolation;
    List<String> command = settings.texts("command");
    if (command.isEmpty() || command.get(0).isBlank()) {
      throw Settings.invalid("The command of extension " + name + " must begin with a program.");
    }
    Duration own = settings.timeout();
    Duration timeout =
        isolation == null
                || (json.find("timeout").isPresent()
                    && own.compareTo(isolation.container().timeout) < 0)
            ? own
            : isolation.container().timeout;
    settings
        .object("tools")
        .members()
        .forEach(
            (tool, declared) ->
                tools.put(
                    tool,
                    build(checked(tool), new Settings(declared.asObject())).timeout(timeout)));
  }

  /** An extension with no tools yet. */
  public static Extension of(String name, String... command) {
    return new Extension(name, Json.object().with("command", List.of(command)), null);
  }

  /** One entry of a manifest's {@code extensions}. */
  static Extension declared(String name, JsonObject json) {
    return new Extension(
        name,
        json,
        json.find("container")
            .map(container -> new Isolation(Container.fromJson(container), false))
            .orElse(null));
  }

  private static String checked(String name) {
    if (!NAME.matcher(name).matches()) {
      throw Settings.invalid(
          "'"
              + name
              + "' must start with a letter, and have only letters, digits, '_', '-' and '.'.");
    }
    return name;
  }

  /** Declares a tool. The program must state the same kind and JSON Schemas in its handshake. */
  public Extension tool(
      String tool, EffectKind kind, String description, JsonValue input, JsonValue output) {
    JsonObject declared =
        Json.object()
            .with("effect", kind.toString())
            .with("description", description)
            .with("input", input)
            .with("output", output);
    return with("tools", settings.object("tools").with(tool, declared));
  }

  /** A declared tool, to register by itself with further settings or to give to an agent. */
  public Tool<JsonValue> tool(String tool) {
    Tool<JsonValue> found = tools.get(tool);
    if (found == null) {
      throw new WritException(
          ErrorCode.NOT_FOUND,
          "Extension " + name + " declares " + tools.keySet() + ", and not '" + tool + "'.");
    }
    return found;
  }

  /** Adds a variable. Nothing is inherited, not even {@code PATH}. */
  public Extension env(String variable, String value) {
    return with("env", settings.object("env").with(variable, value));
  }

  /** Adds a variable whose value is a secret. */
  public Extension env(String variable, Secret reference) {
    return with("env", settings.object("env").with(variable, reference));
  }

  /** Sets the folder to run in. The default is the workspace. */
  public Extension cwd(String folder) {
    return with("cwd", folder);
  }

  /** Bounds each call, below a container's own timeout. The default is ten minutes. */
  public Extension timeout(Duration limit) {
    return with("timeout", Settings.text(limit));
  }

  /**
   * Runs the program in a container. The command is then one of the image, or a mounted one. The
   * engine then needs the grant, and the command none.
   */
  public Extension container(Container container) {
    return new Extension(name, settings.json(), new Isolation(container, true));
  }

  private Extension with(String key, Object value) {
    return new Extension(name, settings.json().with(key, value), isolation);
  }

  private Tool<JsonValue> build(String tool, Settings declared) {
    JsonObject launch =
        settings.json().with("tools", null).with("container", null).with("timeout", null);
    JsonObject contract =
        Json.object()
            .with("effect", declared.json().find("effect").orElse(Json.from("once")))
            .with("input", declared.json().get("input"))
            .with("output", declared.json().get("output"));
    Conversation conversation =
        new Conversation(
            name, tool, contract, isolation == null ? new ProcessResolver() : isolation, launch);
    List<String> actions = new ArrayList<>(declared.texts("actions"));
    if (actions.stream().anyMatch(tag -> tag.equals("isolated") || tag.startsWith("waive."))) {
      throw Settings.invalid("The actions `isolated` and `waive.*` come from `container` alone.");
    } else if (isolation != null) {
      actions.addAll(isolation.container().actions());
    }
    EffectKind kind = EffectKind.valueOf(contract.get("effect").asText().toUpperCase(Locale.ROOT));
    String where = isolation == null ? "host" : isolation.container().summary();
    ToolDescription about =
        ToolDescription.of(
            "extensions:" + name + "/" + tool,
            declared.json().find("description").map(JsonValue::asText).orElse(""),
            contract.get("input"));
    Tool<JsonValue> built =
        Tool.of(about.name(), kind, about.input(), conversation::call)
            .description(about.description())
            .returns(contract.get("output"))
            .maxDispatches(Workspace.DISPATCHES)
            .actions(actions.toArray(String[]::new))
            .version(where + "; runs " + launch.get("command"))
            .resolver(conversation)
            .secrets(Variables.secrets(launch).toArray(Secret[]::new));
    return isolation == null ? built : built.discovery(isolation.rehearsal(about));
  }

  @Override
  public void addTo(Registry registry) {
    if (tools.isEmpty()) {
      throw new WritException(ErrorCode.INVALID_USE, "Extension " + name + " declares no tool.");
    }
    tools.values().forEach(registry::add);
  }
}
