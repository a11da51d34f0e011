package dev.writ.samples.folder;

import static dev.writ.testkit.WritAssertions.assertThatReplay;

import dev.writ.flow.Flow;
import dev.writ.mcp.Mcp;
import dev.writ.models.Models;
import dev.writ.replay.Verdict;
import dev.writ.testkit.ReplayAssert;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Holds today's manifest to a run that the demo recorded, with no server and no folder. */
class ReplayTest {
  private static ReplayAssert replay(UnaryOperator<String> edit) throws IOException {
    Flow flow = Flow.parse(edit.apply(Files.readString(Path.of("folder.yaml"))));
    return assertThatReplay(Demo.ENVELOPE).against(flow, Mcp.create(), Models.providers());
  }

  @Test
  void todays_manifest_repeats_the_recorded_run() throws IOException {
    replay(manifest -> manifest)
        .hasVerdict(Verdict.ACCEPTABLE)
        .called("mcp:fs/read_text_file", 2)
        .called("mcp:fs/write_file", 1)
        .called("mcp:fs/move_file", 0);
  }

  @Test
  void dropping_the_approval_fails_the_replay() throws IOException {
    replay(manifest -> manifest.replace("ask: [\"action:write\"]", "")).isUnacceptable();
  }
}
