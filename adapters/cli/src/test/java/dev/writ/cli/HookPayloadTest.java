package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class HookPayloadTest {
  @Test
  void a_folder_that_is_no_path_is_refused_by_its_member() {
    HookPayload payload = new HookPayload(Json.object().with("cwd", "/a\0b"));

    assertThatThrownBy(() -> payload.spelling(Path.of("/project")))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("has a 'cwd' that is no path");
  }

  @Test
  void a_transcript_that_is_no_path_is_refused_by_its_member() {
    HookPayload payload =
        new HookPayload(
            Json.object()
                .with("hook_event_name", "PostToolUse")
                .with("tool_name", "Bash")
                .with("tool_use_id", "c1")
                .with("transcript_path", "/a\0b"));

    assertThatThrownBy(() -> HookResults.of(Harness.CODEX, payload))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("has a 'transcript_path' that is no path");
  }
}
