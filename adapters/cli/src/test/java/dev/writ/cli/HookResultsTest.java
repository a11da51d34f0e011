package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A command has the exit code 0 only if its harness shows that it ended so. */
class HookResultsTest {
  private static String result(Harness harness, JsonObject payload) {
    String tool = harness == Harness.GEMINI ? "run_shell_command" : "Bash";
    return HookResults.of(harness, new HookPayload(payload.with("tool_name", tool))).toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      CLAUDE | {"stdout": "KEY=secret\\n2 passed", "stderr": ""} | {"exitCode":0,"output":"2 passed"}
      CLAUDE | {"stdout": "", "interrupted": true} | {}
      CLAUDE | {"stdout": "", "backgroundTaskId": "b1"} | {}
      CLAUDE | {"stdout": "", "returnCodeInterpretation": "No matches found"} | {}
      CLAUDE | "text" | {}
      GEMINI | {"llmContent": "Output: Ran 0 tests\\nProcess Group PGID: 7"} | {"exitCode":0,"output":"Ran 0 tests"}
      GEMINI | {"llmContent": "Output: Process Group PGID: 1\\nExit Code: 3\\nProcess Group PGID: 7"} | {"exitCode":3}
      GEMINI | {"llmContent": "Output: a\\nSignal: 9\\nProcess Group PGID: 7"} | {}
      GEMINI | {"llmContent": "Command was cancelled.\\nOutput: a\\nProcess Group PGID: 7"} | {}
      GEMINI | {"llmContent": "Command moved to background (PID: 7)."} | {}
      CODEX | "Exit code: 0\\n" | {}
      """)
  void only_a_command_that_ran_to_its_end_has_an_exit_code(
      Harness harness, String response, String expected) {
    JsonObject payload =
        Json.object()
            .with("hook_event_name", "PostToolUse")
            .with("tool_response", Json.parse(response));
    assertThat(result(harness, payload)).isEqualTo(expected);
  }

  @Test
  void claude_codes_failure_is_an_error() {
    assertThat(result(Harness.CLAUDE, Json.object().with("hook_event_name", "PostToolUseFailure")))
        .contains("\"error\"");
  }

  @Test
  void codex_has_the_exit_code_of_that_very_call_in_its_transcript(@TempDir Path folder)
      throws IOException {
    Path transcript =
        Files.writeString(
            folder.resolve("rollout.jsonl"),
            """
        {"payload": {"type": "function_call", "call_id": "a"}}
        {"payload": {"item": {"type": "CommandExecution", "id": "a", "exit_code": 3}}}
        {"payload": {"item": {"type": "CommandExecution", "id": "b", "command": ["a"], "exit_code": 0}}}
        {"payload": {"item": {"type": "CommandExecution", "id": "a", "exi\
        """);
    JsonObject payload = Json.object().with("transcript_path", transcript.toString());
    assertThat(result(Harness.CODEX, payload.with("tool_use_id", "a")))
        .isEqualTo("{\"exitCode\":3}");
    assertThat(result(Harness.CODEX, payload.with("tool_use_id", "b")))
        .isEqualTo("{\"exitCode\":0}");
  }
}
