package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpendingTest extends LocalTest {
  @BeforeEach
  void grant() {
    bench.policy("{commands: [sh], files: {write: [.]}}");
  }

  private static Map<String, ?> sh(String script) {
    return Map.of("command", List.of("sh", "-c", script));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void a_process_is_charged_for_both_streams_however_it_exits(int code) {
    assertThat(bench.run("process.run", sh("echo out; echo error >&2; exit " + code)).spent())
        .containsEntry(Budget.PROCESS_OUTPUT, BigDecimal.valueOf(10));
  }

  @Test
  void a_killed_process_is_charged_for_what_it_printed() {
    Run run = bench.run("process.run", sh("echo out; echo error >&2; kill -9 $$"));

    assertThat(run.doubts()).hasSize(1);
    assertThat(run.spent()).containsEntry(Budget.PROCESS_OUTPUT, BigDecimal.valueOf(10));
  }

  @Test
  void no_process_starts_once_one_has_overrun_the_budget() {
    Run run =
        bench
            .start(
                Flow.builder("test")
                    .budget(Budget.unlimited().limit(Budget.PROCESS_OUTPUT, 3))
                    .step("loud", "process.run", step -> step.with(sh("echo too much")))
                    .step("next", "process.run", step -> step.needs("loud").with(sh(": > ran"))))
            .await();

    assertThat(run.waits())
        .extracting(Wait::kind, Wait::step)
        .containsExactly(tuple(Wait.Kind.BUDGET, "next"));
    assertThat(workspace.resolve("ran")).doesNotExist();
  }

  @Test
  void a_file_that_would_overrun_the_budget_is_not_written() {
    Run run =
        bench
            .start(
                Flow.builder("test")
                    .budget(Budget.unlimited().limit(Budget.ARTIFACT_BYTES, 3))
                    .step(
                        "save",
                        "files.write",
                        step -> step.with(Map.of("path", "a", "text", "éé"))))
            .await();

    assertThat(run.waits()).extracting(Wait::kind).containsExactly(Wait.Kind.BUDGET);
    assertThat(workspace.resolve("a")).doesNotExist();
  }
}
