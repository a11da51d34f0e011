package dev.writ.samples.folder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo, with the real filesystem server. */
@Tag("interop")
class DemoTest {
  @Test
  void only_the_approved_change_is_made_and_the_run_replays(@TempDir Path workspace)
      throws IOException {
    Path installed = Path.of(System.getProperty("writ.peers", ""), "mcp");
    assertThat(installed.resolve("installed"))
        .as("Run .ci/peers/mcp.sh, and set writ.peers")
        .exists();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();

    Run run =
        Demo.run(installed, workspace, new PrintStream(printed, true, StandardCharsets.UTF_8));

    assertThat(run.status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(run.conversation().toString()).contains("[FILE] monday.txt", "A new seal");
    assertThat(workspace.resolve("notes").toFile().list())
        .containsExactlyInAnyOrder("monday.txt", "tuesday.txt", "summary.txt");
    assertThat(workspace.resolve("notes/summary.txt")).content().startsWith("The pump leaked");
    assertThat(printed.toString(StandardCharsets.UTF_8))
        .containsSubsequence(
            "Approved mcp:fs/write_file",
            "Refused mcp:fs/move_file",
            "Replay with no server: acceptable");
    assertThat(ProcessHandle.current().children()).isEmpty();
  }
}
