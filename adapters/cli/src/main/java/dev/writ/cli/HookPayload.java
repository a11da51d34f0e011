package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What a harness writes to its hook. The harnesses agree on the members that are named here. */
record HookPayload(JsonObject json) {
  static HookPayload of(byte[] bytes) {
    String text = TextFile.decode("The hook's payload", bytes, ErrorCode.INVALID_INPUT);
    try {
      return new HookPayload(Json.parse(text).asObject());
    } catch (WritException e) {
      throw invalid("is no JSON object. " + e.failure().message());
    }
  }

  String event() {
    return required("hook_event_name");
  }

  RunId session() {
    return RunId.of(required("session_id"));
  }

  String tool() {
    return required("tool_name");
  }

  /** Gemini CLI gives a call no id, so its tool and arguments pair it with its result. */
  String callId() {
    return text("tool_use_id").orElseGet(() -> Json.from(List.of(tool(), input())).digest());
  }

  /**
   * The call's arguments, with the folder that the harness works in as {@code cwd}. A tool of an
   * MCP server works elsewhere, and may have an argument of that name.
   */
  JsonValue input() {
    JsonValue input = json.find("tool_input").orElseThrow(() -> invalid("has no 'tool_input'."));
    if (tool().startsWith("mcp_")) {
      return input;
    } else if (input instanceof JsonObject arguments) {
      return arguments.with("cwd", required("cwd"));
    }
    throw invalid("has a 'tool_input' that is no object.");
  }

  /**
   * The workspace as the harness spells it. Scope compares paths as text, so a link on the way to
   * either would put every file outside.
   */
  Path spelling(Path workspace) {
    for (Path folder = path("cwd").filter(Path::isAbsolute).orElse(null);
        folder != null;
        folder = folder.getParent()) {
      if (isSameFolder(folder, workspace)) {
        return folder;
      }
    }
    return workspace;
  }

  private static boolean isSameFolder(Path one, Path other) {
    try {
      return Files.isSameFile(one, other);
    } catch (IOException absent) {
      return false;
    }
  }

  JsonValue response() {
    return json.find("tool_response").orElse(JsonObject.EMPTY);
  }

  /** Whether the agent stops again, after a hook has sent it back in this turn. */
  boolean stopsAgain() {
    return json.find("stop_hook_active").equals(Optional.of(Json.from(true)));
  }

  Optional<Path> path(String member) {
    try {
      return text(member).map(Path::of);
    } catch (InvalidPathException e) {
      throw invalid(
          "has a '%s' that is no path here: %s. If the path exists, start the harness in a UTF-8 locale."
              .formatted(member, e.getReason()));
    }
  }

  Optional<String> text(String member) {
    return text(json, member);
  }

  static Optional<String> text(JsonValue holder, String member) {
    return holder instanceof JsonObject object
            && object.members().get(member) instanceof JsonString text
        ? Optional.of(text.value())
        : Optional.empty();
  }

  private String required(String member) {
    return text(member).orElseThrow(() -> invalid("has no text as '" + member + "'."));
  }

  private static WritException invalid(String fault) {
    return new WritException(ErrorCode.INVALID_INPUT, "The hook's payload " + fault);
  }
}
