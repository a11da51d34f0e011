package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.tool.ToolCall;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A run's view of the file system: its folder and granted roots, as they really were when it
 * started. A root that is later replaced by a link therefore grants nothing new.
 */
final class Workspace {
  /** How often a local tool is called. It has no receiver whose outage could be waited out. */
  static final int DISPATCHES = 3;

  private final Authority authority;
  private final Path folder;
  private final JsonObject roots;

  Workspace(Authority authority, JsonValue pinned) {
    this.authority = authority;
    this.folder = Path.of(pinned.asObject().get("workspace").asText());
    this.roots = pinned.asObject().get("roots").asObject();
  }

  static Workspace of(ToolCall call) {
    return new Workspace(call.authority(), call.pinned());
  }

  /** Fixes the real paths of the workspace and of each root of one kind. */
  static JsonObject pin(Authority authority, Grant grant) throws IOException {
    Path given =
        authority
            .workspace()
            .orElseThrow(
                () ->
                    new WritException(
                        ErrorCode.INVALID_USE,
                        "The flow uses files or processes, but the run has no workspace. Read the flow from a file, or set RunRequest.workspace."));
    if (!Files.isDirectory(given)) {
      throw new WritException(ErrorCode.NOT_FOUND, "The workspace " + given + " is not a folder.");
    }
    Path folder = given.toRealPath();
    Map<String, String> roots = new HashMap<>();
    for (String entry : authority.entries(grant)) {
      root(folder, entry).ifPresent(root -> roots.put(entry, root.toString()));
    }
    return Json.object().with("workspace", folder.toString()).with("roots", roots);
  }

  /** An entry that leads nowhere grants nothing, and must not stop a run that does not need it. */
  private static Optional<Path> root(Path folder, String entry) {
    try {
      return Optional.of(RealPath.of(folder.resolve(entry)));
    } catch (IOException | InvalidPathException e) {
      return Optional.empty();
    }
  }

  Path folder() {
    return folder;
  }

  /** Where a path that a call gave really leads. */
  Path resolve(String path) {
    try {
      return RealPath.of(folder.resolve(path));
    } catch (IOException | InvalidPathException e) {
      throw Refusals.of(
          ErrorCode.INVALID_INPUT,
          "Cannot resolve the path '" + path + "': " + Refusals.reason(e) + ".");
    }
  }

  /** The normal form of a path that every layer of policy grants. */
  String authorise(String path, Grant grant) {
    Path real = resolve(path);
    String name = name(real);
    if (!authority.allows(grant, entry -> covers(entry, real))) {
      throw new WritException(
          ErrorCode.DENIED,
          "'%s'%s is outside what %s grants. Add it, or a folder above it, to policy.%s in the manifest and in the ceiling, if there is one."
              .formatted(
                  path, name.equals(path) ? "" : ", which leads to '" + name + "',", grant, grant));
    }
    return name;
  }

  private boolean covers(String entry, Path real) {
    return roots
        .find(entry)
        .map(root -> Path.of(root.asText()))
        .or(() -> root(folder, entry))
        .filter(real::startsWith)
        .isPresent();
  }

  /** The file behind an authorised name, provided that no link has appeared in it since. */
  Path locate(String name) {
    if (!Files.isDirectory(folder)) {
      throw Refusals.of(ErrorCode.NOT_FOUND, "The workspace " + folder + " is gone.");
    }
    Path real = resolve(name);
    if (!real.equals(folder.resolve(name).normalize())) {
      throw Refusals.of(
          ErrorCode.DENIED,
          "'"
              + name
              + "' has changed since it was authorised, and now leads to '"
              + name(real)
              + "'.");
    }
    return real;
  }

  /** A real path as rules and results show it: relative if it is inside, and with slashes. */
  String name(Path real) {
    String name = (real.startsWith(folder) ? folder.relativize(real) : real).toString();
    return name.isEmpty() ? "." : name.replace(File.separatorChar, '/');
  }
}
