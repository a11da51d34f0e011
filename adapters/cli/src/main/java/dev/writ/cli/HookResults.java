package dev.writ.cli;

import static dev.writ.cli.HookPayload.text;
import static java.util.Objects.requireNonNullElse;

import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads how a call ended from each harness's own report of it. A command gets an {@code exitCode}
 * only if it is known to have run to its end, since without one it is no evidence.
 */
final class HookResults {
  /** Gemini CLI adds these lines after the output of a command that ended in the foreground. */
  private static final Pattern GEMINI_END =
      Pattern.compile(
          "\n(?:Exit Code: (?<code>-?\\d{1,10})\n)?(?<signal>Signal: .*+\n)?(?:Background PIDs: .*+\n)?"
              + "Process Group PGID: \\d++(?:\n</untrusted_context>)?\\z");

  private static final Pattern GEMINI_START = Pattern.compile("(?:<untrusted_context>\n)?Output: ");

  /**
   * Output can be huge and can hold secrets, so only what may be a test runner's summary is kept.
   */
  private static final Pattern SUMMARY =
      Pattern.compile(
          "(?i)\\b(?:tests?|pass|passed|passing|skipped|deselected|examples?|specs?|assertions)\\b|^ok\\b|^1\\.\\.0\\b");

  private static final Pattern COLOURS = Pattern.compile("\\e\\[[0-9;]*+m");
  private static final int MAX_LINE = 300;
  private static final int MAX_LINES = 200;

  private HookResults() {}

  /** The members of the guard's {@code result} line. */
  static JsonObject of(Harness harness, HookPayload payload) {
    return switch (harness) {
      case CLAUDE -> claude(payload);
      case CODEX -> codex(payload);
      case GEMINI -> gemini(payload);
    };
  }

  /**
   * A command that fails has an event of its own, unless Claude Code explains its exit code away.
   */
  private static JsonObject claude(HookPayload payload) {
    JsonValue response = payload.response();
    if (payload.event().equals(Harness.FAILED_TOOL)) {
      return failure();
    } else if (!payload.tool().equals("Bash")) {
      return JsonObject.EMPTY;
    }
    boolean ended =
        text(response, "stdout").isPresent()
            && !response.asObject().find("interrupted").equals(Optional.of(Json.from(true)))
            && text(response, "backgroundTaskId").isEmpty()
            && text(response, "returnCodeInterpretation").isEmpty();
    String output =
        text(response, "stdout").orElse("") + "\n" + text(response, "stderr").orElse("");
    return command(ended ? 0L : null, output);
  }

  /** Codex gives its hook a command's output, and only its transcript the exit code. */
  private static JsonObject codex(HookPayload payload) {
    String output = payload.response() instanceof JsonString text ? text.value() : "";
    if (payload.tool().equals("Bash")) {
      Optional<Long> code =
          payload
              .path("transcript_path")
              .flatMap(file -> CodexTranscript.exitCode(file, payload.callId()));
      return command(code.orElse(null), output);
    }
    boolean failed = output.startsWith("Exit code: ") && !output.startsWith("Exit code: 0\n");
    return failed || has(payload.response(), "isError") ? failure() : JsonObject.EMPTY;
  }

  private static JsonObject gemini(HookPayload payload) {
    if (has(payload.response(), "error")) {
      return failure();
    } else if (!payload.tool().equals("run_shell_command")) {
      return JsonObject.EMPTY;
    }
    String content = text(payload.response(), "llmContent").orElse("");
    Matcher start = GEMINI_START.matcher(content);
    Matcher end = GEMINI_END.matcher(content);
    if (!start.lookingAt() || !end.find(start.end()) || end.group("signal") != null) {
      return command(null, "");
    }
    long code = Long.parseLong(requireNonNullElse(end.group("code"), "0"));
    return command(code, content.substring(start.end(), end.start()));
  }

  private static boolean has(JsonValue response, String flag) {
    return response instanceof JsonObject object
        && object
            .find(flag)
            .filter(value -> !value.equals(JsonNull.NULL) && !value.equals(Json.from(false)))
            .isPresent();
  }

  private static JsonObject failure() {
    return Json.object().with("error", "The harness reported that the call failed.");
  }

  private static JsonObject command(@Nullable Long exitCode, String output) {
    List<String> lines =
        COLOURS
            .matcher(output)
            .replaceAll("")
            .lines()
            .filter(line -> line.length() <= MAX_LINE && SUMMARY.matcher(line).find())
            .toList();
    String summary =
        String.join("\n", lines.subList(Math.max(0, lines.size() - MAX_LINES), lines.size()));
    return Json.object()
        .with("exitCode", exitCode)
        .with("output", summary.isEmpty() ? null : summary);
  }
}
