package dev.writ.local;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The commands that a run was granted, each as the one executable that it named at the start. */
final class Commands {
  private final Authority authority;
  private final Path workspace;
  private final JsonObject pinned;

  Commands(Authority authority, Path workspace, JsonValue pinned) {
    this.authority = authority;
    this.workspace = workspace;
    this.pinned = pinned.asObject();
  }

  /** Finds each granted command. One that is missing matters only if every layer lists it. */
  static JsonValue pin(Authority authority, Path workspace) {
    Map<String, JsonValue> found = new HashMap<>();
    for (String entry : authority.entries(Grant.COMMANDS)) {
      Optional<Executable> executable = Executable.find(entry, workspace);
      if (executable.isPresent()) {
        found.put(entry, executable.get().toJson());
      } else if (authority.allows(Grant.COMMANDS, entry::equals)) {
        throw new WritException(
            ErrorCode.NOT_FOUND,
            "policy.commands grants '%s', but there is no such executable %s. Install it, or remove the grant."
                .formatted(entry, Executable.isBare(entry) ? "on PATH" : "from " + workspace));
      }
    }
    return JsonObject.of(found);
  }

  /**
   * The granted name of a command, however the call spelled it. Where grants spell it differently
   * the bare name wins, so that a manifest cannot dodge the ceiling's rules by granting a path.
   */
  String authorise(String command) {
    Optional<Executable> called = executable(command);
    Predicate<String> same = entry -> called.isPresent() && called.equals(executable(entry));
    if (!authority.allows(Grant.COMMANDS, same)) {
      throw new WritException(
          ErrorCode.DENIED,
          "The command '%s' is not granted%s. Add it to policy.commands in the manifest and in the ceiling, if there is one."
              .formatted(command, called.isPresent() ? "" : ", or is not installed"));
    }
    List<String> names = authority.entries(Grant.COMMANDS).stream().filter(same).toList();
    return names.stream().filter(Executable::isBare).findFirst().orElse(names.get(0));
  }

  /** What to start for an authorised name, provided that it still leads to the same file. */
  Path locate(String name) {
    return executable(name)
        .filter(Executable::isUnchanged)
        .orElseThrow(
            () ->
                Refusals.of(
                    ErrorCode.DENIED,
                    "The command '"
                        + name
                        + "' is no longer the executable that it was when the run started. Start a new run."))
        .path();
  }

  private Optional<Executable> executable(String command) {
    return pinned
        .find(command)
        .map(Executable::fromJson)
        .or(() -> Executable.find(command, workspace));
  }
}
