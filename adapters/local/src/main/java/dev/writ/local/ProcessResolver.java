package dev.writ.local;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.tool.Access;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The host: checks a process's command, folder and environment, and puts them in normal form. */
final class ProcessResolver implements Place {
  static Commands commands(Authority authority, JsonValue pinned) {
    return new Commands(
        authority, new Workspace(authority, pinned).folder(), pinned.asObject().get("commands"));
  }

  @Override
  public JsonValue pin(Authority authority) throws IOException {
    JsonObject pinned = Workspace.pin(authority, Grant.FILES_READ);
    return pinned.with(
        "commands", Commands.pin(authority, new Workspace(authority, pinned).folder()));
  }

  @Override
  public JsonValue resolve(JsonValue input, Authority authority, JsonValue pinned) {
    JsonObject given = input.asObject();
    List<JsonValue> command = new ArrayList<>(given.get("command").asList());
    command.set(0, Json.from(commands(authority, pinned).authorise(command.get(0).asText())));

    JsonObject env = Variables.authorise(given);

    Workspace workspace = new Workspace(authority, pinned);
    String cwd = given.find("cwd").map(JsonValue::asText).orElse(".");
    Path real = workspace.resolve(cwd);
    String folder =
        real.startsWith(workspace.folder())
            ? workspace.name(real)
            : workspace.authorise(cwd, Grant.FILES_READ);
    return given.with("command", command).with("cwd", folder).with("env", env);
  }

  @Override
  public Running start(JsonValue input, Access access, Map<String, String> env) {
    Process process = Launch.of(input, access.authority(), access.pinned(), env).start();
    return () -> process;
  }
}
