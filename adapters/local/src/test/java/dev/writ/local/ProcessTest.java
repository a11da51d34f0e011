package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProcessTest extends LocalTest {
  @BeforeEach
  void grant() {
    bench.policy("commands: [sh, env, echo, cat]");
  }

  private static Map<String, ?> sh(String script) {
    return Map.of("command", List.of("sh", "-c", script));
  }

  private String stdout(Map<String, ?> input) {
    return bench.output("process.run", input).get("stdout").asText();
  }

  @Test
  void arguments_reach_the_program_with_no_shell_between() {
    assertThat(bench.output("process.run", Map.of("command", List.of("echo", "$HOME; *", "a  b"))))
        .isEqualTo(Json.from(Map.of("exitCode", 0, "stdout", "$HOME; * a  b\n", "stderr", "")));
  }

  @Test
  void a_process_has_only_the_given_environment_and_no_input() {
    assertThat(stdout(Map.of("command", List.of("env"), "env", Map.of("ONLY", "this"))))
        .isEqualTo("ONLY=this\n");
    assertThat(stdout(Map.of("command", List.of("cat")))).isEmpty();
  }

  @Test
  void both_streams_are_captured_whole_however_they_interleave() throws IOException {
    String text = "é".repeat(300_000);
    bench.file("big", text);
    JsonObject result = bench.output("process.run", sh("cat big >&2; cat big; cat big >&2"));
    assertThat(result.get("stdout").asText()).isEqualTo(text);
    assertThat(result.get("stderr").asText()).isEqualTo(text + text);
  }

  @Test
  void a_non_zero_exit_is_a_known_failure_with_the_tail_of_stderr() throws IOException {
    bench.file("big", "x".repeat(100_000) + "\n");
    assertThat(bench.failure("process.run", sh("cat big >&2; echo last words >&2; exit 7")))
        .startsWith("tool_failed")
        .contains("'sh' exited with code 7")
        .endsWith("last words")
        .hasSizeLessThan(2200);
  }

  @Test
  void a_process_that_cannot_start_leaves_no_doubt() {
    assertThat(bench.failure("process.run", Map.of("command", List.of("echo"), "cwd", "missing")))
        .contains("'missing' is not a folder");
    assertThat(bench.failure("process.run", Map.of("command", List.of("echo", "a\0"))))
        .contains("Cannot start 'echo'");
    assertThat(
            bench.failure(
                "process.run", Map.of("command", List.of("echo"), "env", Map.of("A=", ""))))
        .contains("Cannot start 'echo'");
  }

  @Test
  void a_process_killed_by_another_is_in_doubt() {
    assertThat(bench.run("process.run", sh("kill -9 $$")).doubts())
        .singleElement()
        .satisfies(doubt -> assertThat(doubt.reason()).contains("signal 9"));
  }

  @Test
  void a_timeout_leaves_the_call_in_doubt() {
    Run run =
        bench
            .start(
                Flow.builder("test")
                    .step(
                        "call",
                        "process.run",
                        step -> step.with(sh("sleep 600")).timeout(Duration.ofSeconds(1))))
            .await();
    assertThat(run.doubts()).hasSize(1);
    assertThat(run.effects().get(0).dispatches()).isEqualTo(1);
  }

  @Test
  void a_cancel_ends_the_whole_tree_and_leaves_the_call_in_doubt() throws Exception {
    Path held = bench.fifo("held");
    Run run =
        bench.start(
            "process.run",
            sh("trap '' TERM INT; exec > held; sh -c 'sleep 600 & echo up; wait' & wait"));
    try (BufferedReader holders = Files.newBufferedReader(held)) {
      assertThat(holders.readLine()).isEqualTo("up");
      Run cancelled = bench.writ().cancel(run.id(), "tester", "").await();

      assertThat(holders.readLine()).isNull();
      assertThat(cancelled.status()).isEqualTo(RunStatus.CANCELLED);
      assertThat(cancelled.doubts()).hasSize(1);
    }
  }

  @Test
  void an_overflow_ends_the_whole_tree_and_leaves_the_call_in_doubt() throws Exception {
    Path held = bench.payloadBytes(10_000).fifo("held");
    Run run = bench.start("process.run", sh("exec 3> held; sleep 600 & yes"));
    try (InputStream holders = Files.newInputStream(held)) {
      assertThat(holders.read()).isEqualTo(-1);
    }
    assertThat(run.await().doubts())
        .singleElement()
        .satisfies(doubt -> assertThat(doubt.reason()).contains("more than 10000 bytes"));
  }

  @Test
  void output_that_outgrows_the_limit_as_json_is_a_known_failure() throws IOException {
    bench.payloadBytes(10_000).file("controls", "\u0001".repeat(2000));
    assertThat(bench.failure("process.run", sh("cat controls")))
        .startsWith("limit_exceeded")
        .contains("exited with code 0");
  }

  @Test
  void a_leftover_child_that_holds_the_pipes_does_not_hold_the_call() {
    long pid = Long.parseLong(stdout(sh("sleep 600 & echo $!")).strip());
    assertThat(ProcessHandle.of(pid).orElseThrow().destroyForcibly()).isTrue();
  }

  @Test
  void a_grandchild_that_was_seen_is_ended_after_its_parent_has_gone() throws Exception {
    Path held = bench.fifo("held");
    Process parent =
        new ProcessBuilder(
                "sh",
                "-c",
                "exec > held; sh -c 'sleep 600 & echo up; read go' <&0; echo orphaned; exec sleep 600")
            .directory(workspace.toFile())
            .start();
    ProcessTree tree = new ProcessTree(parent.toHandle());
    try (BufferedReader holders = Files.newBufferedReader(held)) {
      assertThat(holders.readLine()).isEqualTo("up");
      tree.observe();
      parent.getOutputStream().close();
      assertThat(holders.readLine()).isEqualTo("orphaned");
      assertThat(parent.descendants()).isEmpty();

      tree.end();
      assertThat(holders.readLine()).isNull();
    }
  }

  @Test
  void a_dry_run_starts_nothing() {
    assertThat(bench.dryRun().output("process.run", sh(": > ran")).get("exitCode").asLong())
        .isZero();
    assertThat(workspace).isEmptyDirectory();
  }

  @Test
  void output_that_is_not_utf_8_fails_the_call_and_is_not_garbled() {
    assertThat(bench.failure("process.run", sh("printf 'Ren\\351'")))
        .contains("exited with code 0", "not valid UTF-8");
    assertThat(stdout(sh("printf 'Ren\\351' >&2; printf done"))).isEqualTo("done");
  }
}
