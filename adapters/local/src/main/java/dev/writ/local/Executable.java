package dev.writ.local;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One program. The file alone does not identify it, because a multi-call binary such as BusyBox
 * acts on the name that it is started by, and granting {@code ls} must not grant {@code sh}.
 *
 * @param path what is started: a real folder and a name in it, which may be a link
 * @param target the real file behind that name
 */
record Executable(Path path, Path target) {
  /** Looks for a bare name on the host's {@code PATH}, and for any other from the workspace. */
  static Optional<Executable> find(String command, Path workspace) {
    try {
      if (!isBare(command)) {
        return at(workspace.resolve(command));
      }
      // Without a PATH, as in an empty environment, look where the C library would.
      return Stream.of(
              System.getenv().getOrDefault("PATH", "/bin:/usr/bin").split(File.pathSeparator, -1))
          .map(Path::of)
          .filter(Path::isAbsolute) // Any other would depend on where the host was started.
          .flatMap(folder -> at(folder.resolve(command)).stream())
          .findFirst();
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }

  static boolean isBare(String command) {
    return !command.contains("/") && !command.contains(File.separator);
  }

  private static Optional<Executable> at(Path file) {
    if (!Files.isRegularFile(file) || !Files.isExecutable(file)) {
      return Optional.empty();
    }
    try {
      Path folder = requireNonNull(file.getParent()).toRealPath();
      return Optional.of(new Executable(folder.resolve(file.getFileName()), file.toRealPath()));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  static Executable fromJson(JsonValue json) {
    JsonObject object = json.asObject();
    return new Executable(
        Path.of(object.get("path").asText()), Path.of(object.get("target").asText()));
  }

  JsonValue toJson() {
    return Json.object().with("path", path.toString()).with("target", target.toString());
  }

  /** Whether the name still leads to the same file. */
  boolean isUnchanged() {
    return at(path).equals(Optional.of(this));
  }
}
