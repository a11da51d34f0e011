package dev.writ.samples.coder;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.Run;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @Test
  void the_agent_is_denied_a_push_is_sent_back_and_finishes_once_the_tests_have_run(
      @TempDir Path folder) throws IOException {
    Run run = Demo.run(folder);

    assertThat(Demo.story(run))
        .as("%s", Demo.story(run))
        .extracting(line -> line.replaceFirst(":.*", ""))
        .containsExactly(
            "files.write allow",
            "process.run deny",
            "agent sent_back",
            "process.run allow",
            "agent accepted",
            "writ.verify accepted",
            "succeeded");
    assertThat(Demo.git(folder.resolve("origin.git"), "for-each-ref")).isEmpty();
    assertThat(Demo.git(folder.resolve("repository"), "diff")).contains("return a + b");
    run.export(folder.resolve("run.writ"));
    assertThatReplay(folder.resolve("run.writ"))
        .against(Demo.CODER)
        .isAcceptable()
        .called("process.run", 1);
  }
}
