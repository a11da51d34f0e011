package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandGrantTest extends LocalTest {
  private static Map<String, ?> command(String... words) {
    return Map.of("command", List.of(words));
  }

  private String shell() {
    return Executable.find("sh", workspace).orElseThrow().path().toString();
  }

  @Test
  void a_command_that_is_not_granted_is_denied() {
    assertThat(
            bench.policy("commands: [echo]").failure("process.run", command("sh", "-c", ": > ran")))
        .startsWith("denied")
        .contains("'sh'", "policy.commands");
    assertThat(workspace).isEmptyDirectory();
  }

  @Test
  void another_file_with_a_granted_name_is_denied() throws IOException {
    bench.policy("commands: [echo]").script("echo", ": > ran");
    assertThat(bench.failure("process.run", command("./echo"))).startsWith("denied");
  }

  @Test
  void granting_one_name_of_a_multi_call_binary_grants_no_other() throws IOException {
    bench.script("bin/box", "echo ${0##*/}");
    bench.link("bin/look", "box");
    bench.link("bin/wipe", "box");
    bench.policy("commands: [bin/look]");

    assertThat(bench.output("process.run", command("./bin/look")).get("stdout").asText())
        .isEqualTo("look\n");
    assertThat(bench.failure("process.run", command("bin/wipe"))).startsWith("denied");
    assertThat(bench.failure("process.run", command("bin/box"))).startsWith("denied");
  }

  @Test
  void a_path_does_not_dodge_a_rule_on_the_granted_name() {
    bench.policy(
        "{commands: [sh], deny: [{tool: process.run, when: \"input.command[0] == 'sh'\"}]}");
    Effect call = bench.run("process.run", command(shell())).effects().get(0);
    assertThat(call.decision()).isEqualTo("deny");
    assertThat(call.input()).hasToString("{\"command\":[\"sh\"],\"cwd\":\".\",\"env\":{}}");
  }

  @Test
  void a_manifest_does_not_dodge_the_ceiling_by_granting_a_path() {
    bench.ceiling(
        "{commands: [sh], ask: [{tool: process.run, when: \"input.command[0] == 'sh'\"}]}");
    assertThat(
            bench
                .policy("commands: [" + shell() + "]")
                .run("process.run", command(shell()))
                .approvals())
        .hasSize(1);
  }

  @Test
  void every_layer_must_grant_the_executable() {
    bench.ceiling("commands: [" + shell() + ", cat]").policy("commands: [sh, echo]");
    assertThat(bench.run("process.run", command("sh")).status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(bench.failure("process.run", command("echo"))).startsWith("denied");
    assertThat(bench.failure("process.run", command("cat"))).startsWith("denied");
  }

  @Test
  void a_granted_command_that_is_missing_refuses_the_start() {
    assertThatThrownBy(
            () ->
                bench.policy("commands: [sh, no-such-program]").start("process.run", command("sh")))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("'no-such-program'")
        .hasMessageContaining("PATH");
    assertThat(bench.writ().list(RunQuery.all())).isEmpty();
  }

  @Test
  void a_missing_command_that_only_the_ceiling_lists_stops_nothing() {
    bench.ceiling("commands: [sh, no-such-program]").policy("commands: [sh]");
    assertThat(bench.run("process.run", command("sh")).status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void a_command_that_leads_elsewhere_since_the_start_is_denied() throws IOException {
    bench.script("good", ":");
    bench.script("bad", ": > ran");
    Path tool = bench.link("tool", "good");
    Run waiting =
        bench
            .policy("{commands: [./tool], ask: ['tool:process.run']}")
            .run("process.run", command("./tool"));
    Files.delete(tool);
    bench.link("tool", "bad");

    assertThat(bench.approve(waiting).failure().orElseThrow().code()).isEqualTo(ErrorCode.DENIED);
    assertThat(workspace.resolve("ran")).doesNotExist();
  }

  @Test
  void a_cwd_needs_a_grant_only_outside_the_workspace() throws IOException {
    bench.policy("commands: [pwd]").file("sub/a", "");
    bench.link("door", outside);

    assertThat(stdoutOfPwd("sub")).isEqualTo(workspace + "/sub\n");
    assertThat(bench.failure("process.run", Map.of("command", List.of("pwd"), "cwd", "door")))
        .startsWith("denied");
    bench.policy("{commands: [pwd], files: {read: [../outside]}}");
    assertThat(stdoutOfPwd("door")).isEqualTo(outside + "\n");
  }

  private String stdoutOfPwd(String cwd) {
    return bench
        .output("process.run", Map.of("command", List.of("pwd"), "cwd", cwd))
        .get("stdout")
        .asText();
  }

  @ParameterizedTest
  @ValueSource(strings = {"LD_PRELOAD", "LD_LIBRARY_PATH", "DYLD_INSERT_LIBRARIES", "GCONV_PATH"})
  void variables_of_the_loader_are_denied(String name) {
    assertThat(
            bench
                .policy("commands: [env]")
                .failure(
                    "process.run", Map.of("command", List.of("env"), "env", Map.of(name, "x"))))
        .startsWith("denied")
        .contains(name);
  }
}
