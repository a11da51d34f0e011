package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An authorised command on the host, with its executable and folder as they are now. */
record Launch(Path executable, List<JsonValue> command, Path folder, Map<String, String> env) {
  /** The input is in the normal form that {@link ProcessResolver} gives it. */
  static Launch of(
      JsonValue input, Authority authority, JsonValue pinned, Map<String, String> env) {
    List<JsonValue> command = input.asObject().get("command").asList();
    String name = command.get(0).asText();
    Path executable = ProcessResolver.commands(authority, pinned).locate(name);
    String cwd = input.asObject().get("cwd").asText();
    Path folder = new Workspace(authority, pinned).locate(cwd);
    if (!Files.isDirectory(folder)) {
      throw Refusals.of(
          ErrorCode.NOT_FOUND,
          "Cannot start '" + name + "': its cwd '" + cwd + "' is not a folder.");
    }
    return new Launch(executable, command, folder, env);
  }

  Process start() {
    return Launcher.start(executable, command, folder, env);
  }
}
