package dev.writ.cli;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.time.Duration;
import java.util.List;

/** A coding agent whose hooks the guard can be, with the names and forms that it uses. */
enum Harness {
  CLAUDE(".claude/settings.json", "PreToolUse", "PostToolUse", "Stop"),
  CODEX(".codex/hooks.json", "PreToolUse", "PostToolUse", "Stop"),
  GEMINI(".gemini/settings.json", "BeforeTool", "AfterTool", "AfterAgent");

  /**
   * The answer that objects to nothing. It never says {@code allow}, which would skip the harness's
   * own question to its user.
   */
  static final JsonObject GO_AHEAD = JsonObject.EMPTY;

  /** Claude Code reports a call that failed with this event, in place of the usual one. */
  static final String FAILED_TOOL = "PostToolUseFailure";

  private final String settingsFile;
  private final String beforeTool;
  private final String afterTool;
  private final String onStop;

  Harness(String settingsFile, String beforeTool, String afterTool, String onStop) {
    this.settingsFile = settingsFile;
    this.beforeTool = beforeTool;
    this.afterTool = afterTool;
    this.onStop = onStop;
  }

  String settingsFile() {
    return settingsFile;
  }

  List<String> events() {
    return this == CLAUDE
        ? List.of(beforeTool, afterTool, FAILED_TOOL, onStop)
        : List.of(beforeTool, afterTool, onStop);
  }

  boolean isBeforeTool(String event) {
    return event.equals(beforeTool);
  }

  boolean isAfterTool(String event) {
    return event.equals(afterTool) || (this == CLAUDE && event.equals(FAILED_TOOL));
  }

  boolean isStop(String event) {
    return event.equals(onStop);
  }

  /** A hook's timeout, in the unit that the settings take. */
  long timeout(Duration limit) {
    return this == GEMINI ? limit.toMillis() : limit.toSeconds();
  }

  JsonObject deny(String reason) {
    return this == GEMINI
        ? Json.object().with("decision", "deny").with("reason", reason)
        : permission("deny", reason);
  }

  /**
   * Only Claude Code documents a way for a hook to ask. Codex takes such an answer for a failed
   * hook and goes ahead, and Gemini CLI without a terminal ends in silence. So those two refuse.
   */
  JsonObject ask(String reason) {
    return this == CLAUDE
        ? permission("ask", reason)
        : deny(reason + " It was not run. Do not work around this: ask the user to do it.");
  }

  private JsonObject permission(String decision, String reason) {
    return specific(
        beforeTool,
        Json.object()
            .with("permissionDecision", decision)
            .with("permissionDecisionReason", reason));
  }

  /** Adds text to the result that the model gets. */
  JsonObject remind(String event, String text) {
    return specific(event, Json.object().with("additionalContext", text));
  }

  JsonObject sendBack(String reason) {
    return Json.object().with("decision", this == GEMINI ? "deny" : "block").with("reason", reason);
  }

  /** Ends the turn, and tells the user why. All three have this form. */
  static JsonObject halt(String reason) {
    return Json.object()
        .with("continue", false)
        .with("stopReason", reason)
        .with("systemMessage", reason);
  }

  private static JsonObject specific(String event, JsonObject members) {
    return Json.object().with("hookSpecificOutput", members.with("hookEventName", event));
  }
}
