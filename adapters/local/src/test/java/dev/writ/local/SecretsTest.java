package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.tool.Component;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest extends LocalTest {
  private static final String KEY = "first half\nsecond half";

  @BeforeEach
  void grant() throws IOException {
    bench.file("key", KEY + "\n");
    bench.policy("{commands: [sh], secrets: ['file:key', 'process:./vault']}");
  }

  private static Map<String, ?> sh(String script, Secret key) {
    return Map.of("command", List.of("sh", "-c", script), "env", Map.of("KEY", key));
  }

  @Test
  void a_process_gets_the_value_and_the_journal_only_the_reference() {
    Run run =
        bench.run(
            "process.run", sh("printf %s \"$KEY\" > seen; echo \"$KEY\"", Secret.file("key")));

    assertThat(workspace.resolve("seen")).hasContent(KEY);
    assertThat(run.outputs().get("result").asObject().get("stdout").asText())
        .isEqualTo(Secret.MASK + "\n");
    assertThat(run.events()).noneMatch(event -> event.data().toString().contains("half"));
  }

  @Test
  void a_search_finds_no_line_of_a_key_however_short() throws IOException {
    bench.file("notes", "before half\n" + KEY.replace("\n", "\r\n") + "\nafter half\n");
    Flow.Builder flow =
        Flow.builder("test")
            .step("use", "process.run", step -> step.with(sh("true", Secret.file("key"))))
            .step(
                "find", "files.search", step -> step.with(Map.of("text", "half", "path", "notes")))
            .output("lines", "${{ steps.find.output.matches }}");
    bench.policy("{commands: [sh], files: {read: [.]}, secrets: ['file:key']}");

    assertThat(bench.start(flow).await().outputs().get("lines").asList())
        .extracting(
            match -> match.asObject().get("line") + " " + match.asObject().get("text").asText())
        .containsExactly("1 before half", "4 after half");
  }

  @Test
  void data_cannot_name_a_secret() {
    Flow.Builder flow =
        Flow.builder("test")
            .step("data", "value", step -> step.with(Map.of("KEY", Secret.file("key"))))
            .step(
                "call",
                "process.run",
                step ->
                    step.needs("data")
                        .with("command", List.of("sh", "-c", ": > ran"))
                        .with("env", "${{ steps.data.output }}"));

    assertThat(bench.start(flow).await().failure().orElseThrow().code())
        .isEqualTo(ErrorCode.DENIED);
    assertThat(workspace.resolve("ran")).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(ints = {1978, 1984, 1990, 1996})
  void the_tail_of_stderr_never_holds_a_part_of_a_secret(int after) {
    String script =
        "{ echo '%s'; printf %%s \"$KEY\"; echo ' %s'; } >&2; exit 1"
            .formatted("a".repeat(3000), "z".repeat(after));

    assertThat(bench.failure("process.run", sh(script, Secret.file("key"))))
        .endsWith("zzz")
        .doesNotContain("alf", "first", "cond");
  }

  /** The tool under test does not know the secret: an earlier step declares it. */
  private Run afterAStepWithAToken(String tool, Map<String, ?> input) throws IOException {
    bench.file("key", "QQQQQQQQQQ-QQQQQQQQQQ");
    bench.policy("{commands: [sh], files: {read: [log]}, secrets: ['file:key']}");
    return bench
        .start(
            Flow.builder("test")
                .step("first", "process.run", step -> step.with(sh("true", Secret.file("key"))))
                .step("call", tool, step -> step.needs("first").with(input))
                .output("result", "${{ steps.call.output }}"))
        .await();
  }

  @Test
  void the_tail_of_stderr_holds_no_part_of_another_steps_secret() throws IOException {
    bench.file("log", "a".repeat(3000) + "QQQQQQQQQQ-QQQQQQQQQQ" + "z".repeat(1985));
    Run run =
        afterAStepWithAToken(
            "process.run",
            Map.of("command", List.of("sh", "-c", "read l < log; echo $l >&2; exit 1")));

    assertThat(run.failure().orElseThrow().message())
        .endsWith("…aa" + Secret.MASK + "z".repeat(1985));
  }

  @Test
  void a_search_cuts_no_secret_in_half() throws IOException {
    bench.file("log", "found" + "a".repeat(480) + "QQQQQQQQQQ-QQQQQQQQQQ" + "z".repeat(100));
    Run run = afterAStepWithAToken("files.search", Map.of("path", "log", "text", "found"));

    assertThat(run.outputs().toString()).contains("a" + Secret.MASK + "zz…").doesNotContain("Q");
  }

  @Test
  void a_search_does_not_confirm_a_guess_at_a_secret() throws IOException {
    bench.file("log", "key=QQQQQQQQQQ-QQQQQQQQQQ");
    Run run = afterAStepWithAToken("files.search", Map.of("path", "log", "text", "key=QQ"));

    assertThat(run.outputs().get("result").asObject().get("matches").asList()).isEmpty();
  }

  @Test
  void a_command_prints_a_secret_in_the_workspace_with_no_environment() throws IOException {
    bench.script("vault", "echo \"token-for-$1$HOME\"");

    bench.output(
        "process.run", sh("printf '%s.' \"$KEY\" > seen", Secret.process("./vault", "billing")));

    assertThat(workspace.resolve("seen")).hasContent("token-for-billing.");
  }

  @Test
  void a_command_that_is_not_granted_is_not_started() throws IOException {
    bench.script("other", ": > ran");

    assertThatThrownBy(() -> bench.run("process.run", sh("true", Secret.process("./other"))))
        .hasMessageContaining("process:./other is not granted");
    assertThat(workspace.resolve("ran")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          echo hunter2; echo hunter2 >&2; exit 3 | exited with code 3
          while :; do echo hunter2; done         | more than 65536 bytes
          true                                   | missing or empty
          """)
  void a_command_that_fails_refuses_the_run_and_is_not_quoted(String script, String why)
      throws IOException {
    bench.script("vault", script);

    WritException error =
        catchThrowableOfType(
            WritException.class,
            () -> bench.run("process.run", sh("true", Secret.process("./vault"))));

    assertThat(error.code()).isEqualTo(ErrorCode.SECRET_MISSING);
    assertThat(error).hasMessageContaining(why).hasMessageNotContaining("hunter2");
  }

  @Test
  void a_command_that_hangs_is_killed() throws Exception {
    bench.fifo("silent");
    bench.script("vault", "read line < silent");
    Component impatient =
        registry -> registry.provide(SecretSource.class, new ProcessSecrets(Duration.ofMillis(1)));
    Flow flow =
        Flow.builder("test")
            .policy(Policy.parse("{commands: [sh], secrets: ['process:./vault']}"))
            .step("call", "process.run", step -> step.with(sh("true", Secret.process("./vault"))))
            .build();

    try (Writ writ = Writ.builder().register(LocalTools.processes(), impatient).build()) {
      assertThat(
              writ.check(RunRequest.of(flow, RunId.random()).workspace(workspace))
                  .get(0)
                  .failure()
                  .orElseThrow()
                  .message())
          .contains("killed for taking too long");
    }
  }
}
