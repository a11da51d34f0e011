package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.policy.Secret;
import dev.writ.replay.Envelope;
import dev.writ.replay.Verdict;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContainerTest extends LocalTest {
  private static final Map<String, ?> ECHO = Map.of("command", List.of("echo", "--privileged"));
  private static final String MANIFEST =
      """
      writ: 1
      name: boxed
      policy: {commands: [engine/run], files: {read: [.], write: [out]}}
      containers:
        box: {engine: engine/run, image: "%s", %s}
      steps:
        - {id: call, uses: "containers:box", with: {command: [make]}}
      """;

  private StandInEngine engine;

  @BeforeEach
  void isolate() throws IOException {
    engine = new StandInEngine(bench);
    bench.only(LocalTools.isolated(engine.container())).policy("commands: [echo]");
  }

  private static String manifest(String settings) {
    return MANIFEST.formatted(StandInEngine.IMAGE, settings);
  }

  private void assertRefused(String... reasons) throws IOException {
    WritException refusal =
        catchThrowableOfType(WritException.class, () -> bench.run("process.run", ECHO));
    assertThat(refusal).hasMessageContainingAll(reasons);
    assertThat(refusal.failure().code()).isEqualTo(Engine.UNAVAILABLE);
    assertThat(engine.lines("verbs")).doesNotContain("start");
  }

  @Test
  void a_command_comes_after_every_restriction_and_its_container_is_removed() throws IOException {
    assertThat(bench.output("process.run", ECHO).get("stdout").asText()).isEqualTo("inside\n");
    assertThat(engine.lines("arguments"))
        .contains(
            "--pull=never",
            "--network=none",
            "--read-only",
            "--cap-drop=ALL",
            "--tmpfs=/tmp:rw,exec,nosuid,nodev,size=64m,mode=1777",
            "--security-opt=no-new-privileges",
            "--memory=268435456",
            "--cpus=1",
            "--pids-limit=128",
            "--timeout=610")
        .anyMatch(word -> word.matches("--user=[1-9][0-9]*:[1-9][0-9]*"))
        .noneMatch(word -> word.startsWith("--mount"))
        .endsWith(StandInEngine.IMAGE, "echo", "--privileged");
    assertThat(engine.lines("verbs")).endsWith("create", "container", "start", "container", "rm");
  }

  @Test
  void variables_reach_the_container_and_not_the_engines_client_or_its_arguments()
      throws IOException {
    bench.file("key", "open sesame");
    bench.policy("{commands: [echo], secrets: ['file:key']}");
    Map<String, ?> env = Map.of("DOCKER_CONTEXT", "elsewhere", "KEY", Secret.file("key"));
    bench.output("process.run", Map.of("command", List.of("echo"), "env", env));

    assertThat(engine.lines("variables"))
        .containsExactly("DOCKER_CONTEXT=elsewhere", "KEY=open sesame");
    assertThat(engine.lines("environment") + " " + engine.lines("arguments"))
        .doesNotContain("elsewhere", "sesame");
    for (Map<String, String> bad : List.of(Map.of("A", "1\nHOME"), Map.of("H*", ""))) {
      assertThat(bench.failure("process.run", Map.of("command", List.of("echo"), "env", bad)))
          .startsWith("invalid_input");
    }
  }

  @Test
  void an_input_cannot_choose_an_ungranted_command_or_leave_the_workspace() throws IOException {
    assertThat(bench.failure("process.run", Map.of("command", List.of("/bin/echo"))))
        .startsWith("denied");
    assertThat(bench.failure("process.run", Map.of("command", List.of("echo"), "cwd", "a/../..")))
        .contains("must be relative to the workspace");
    assertThat(engine.lines("verbs")).doesNotContain("start");
  }

  @Test
  void limits_that_the_engine_lacks_refuse_the_run_until_each_is_waived() throws IOException {
    engine.podman(true, "v1", "[]", "[{}]");
    engine.set(
        "host", "{\"NetworkMode\": \"none\", \"ReadonlyRootfs\": true, \"Privileged\": false}");
    assertRefused("waive: [cpus, memory, pids, user]", "cgroup v2", "/etc/subuid");
    bench.only(LocalTools.isolated(engine.container().waive("cpus", "memory", "user")));
    assertRefused("waive: [pids]");

    bench.only(LocalTools.isolated(engine.container().waive("cpus", "memory", "pids", "user")));
    bench.output("process.run", ECHO);
    assertThat(engine.lines("arguments")).contains("--user=0:0").doesNotContain("--cpus=1");
  }

  @Test
  void a_waived_limit_still_applies_where_it_can() throws IOException {
    engine.podman(true, "v2", "[\"memory\", \"pids\"]", "[{}, {}]");
    bench.only(LocalTools.isolated(engine.container().waive("cpus", "memory")));
    bench.output("process.run", ECHO);
    assertThat(engine.lines("arguments"))
        .contains("--memory=268435456", "--userns=keep-id")
        .doesNotContain("--cpus=1");
  }

  @Test
  void docker_is_asked_in_its_own_terms() throws IOException {
    String info =
        "{\"OSType\": \"linux\", \"MemoryLimit\": true, \"CpuCfsQuota\": true, \"PidsLimit\": %s}";
    engine.set("info", info.formatted(false));
    assertRefused("waive: [pids]");
    engine.set("info", "{\"ServerErrors\": [\"no daemon\"]}");
    assertRefused("nor Docker with a daemon");

    engine.set("info", info.formatted(true));
    bench.output("process.run", ECHO);
    assertThat(engine.lines("arguments")).doesNotContain("--timeout=610", "--image-volume=ignore");
  }

  @ParameterizedTest
  @CsvSource({
    "Memory, 0, waive: [memory]",
    "MemorySwap, -1, waive: [memory]",
    "NanoCpus, 0, waive: [cpus]",
    "PidsLimit, null, waive: [pids]",
    "NetworkMode, '\"bridge\"', a network",
    "ReadonlyRootfs, false, a writable root",
    "Privileged, true, privileges"
  })
  void a_container_that_lost_a_setting_is_removed_unstarted(String key, String value, String reason)
      throws IOException {
    engine.set(
        "host",
        Json.parse(StandInEngine.HOST_CONFIG).asObject().with(key, Json.parse(value)).toString());
    assertRefused(reason);
    assertThat(engine.lines("verbs")).endsWith("rm");
  }

  @Test
  void a_broken_engine_or_image_never_falls_back_to_the_host() throws IOException {
    engine.set("mounts", "[{\"Type\": \"volume\", \"Destination\": \"/data\"}]");
    assertRefused("VOLUME \"/data\"");
    engine.set("create", "echo image not known >&2; exit 125");
    assertRefused("image not known");
    engine.set("info", "hello");
    assertRefused("printed no JSON");
    Files.delete(engine.path);
    assertRefused("no such executable");
  }

  @Test
  void the_engines_failure_is_told_from_the_commands() throws IOException {
    engine.set("start", "echo mine >&2; ends 125");
    assertThat(bench.failure("process.run", ECHO)).contains("'echo' exited with code 125", "mine");
    engine.set("start", "echo not in the image >&2; ends 125 created");
    assertThat(bench.failure("process.run", ECHO))
        .contains("Cannot start 'echo'", "not in the image");
  }

  @ParameterizedTest
  @ValueSource(strings = {"kill -9 $$", "exit 0", "ends 137", "ends 137 created", "yes"})
  void a_lost_client_a_kill_or_an_overflow_is_in_doubt_and_removes_the_container(String start)
      throws IOException {
    bench.only(LocalTools.isolated(engine.container().outputBytes(1000)));
    engine.set("start", start);
    assertThat(bench.run("process.run", ECHO).doubts()).hasSize(1);
    assertThat(engine.lines("verbs")).containsOnlyOnce("start").endsWith("rm");
  }

  @Test
  void a_manifests_container_needs_grants_for_its_engine_and_its_mounts() throws IOException {
    bench.reopen(builder -> builder);
    bench.file("src/a", "");
    assertThat(bench.startManifest(manifest("read: [./src/], write: [out]")).await().status())
        .isEqualTo(RunStatus.SUCCEEDED);
    assertThat(engine.lines("arguments"))
        .contains(
            "--mount=type=bind,src=" + workspace + "/src,dst=/workspace/src,readonly",
            "--mount=type=bind,src=" + workspace + "/out,dst=/workspace/out");

    bench.link("away", outside);
    bench.link("odd", bench.file("a,b", ""));
    assertThatThrownBy(() -> bench.startManifest(manifest("read: [away]")))
        .hasMessageContaining("files.read");
    assertThatThrownBy(() -> bench.startManifest(manifest("write: [src]")))
        .hasMessageContaining("files.write");
    assertThat(bench.startManifest(manifest("read: [odd]")).await().failure().toString())
        .contains("a comma");
    assertThat(bench.startManifest(manifest("read: [gone]")).await().failure().toString())
        .contains("does not exist");
    bench.ceiling("commands: [echo]");
    assertThatThrownBy(() -> bench.startManifest(manifest("")))
        .hasMessageContaining("'engine/run' is not granted");
  }

  @Test
  void a_ceiling_can_refuse_a_manifests_waiver() throws IOException {
    bench.ceiling("{commands: [engine/run], deny: ['action:waive.memory']}");
    assertThat(
            bench.startManifest(manifest("waive: [memory]")).await().failure().orElseThrow().code())
        .isEqualTo(ErrorCode.DENIED);
    assertThat(engine.lines("verbs")).doesNotContain("start");
  }

  @Test
  void a_plan_shows_the_isolation_and_only_a_live_run_needs_the_engine() throws IOException {
    String manifest = manifest("memoryMiB: 256, timeout: 1h30m, read: [engine], waive: [pids]");
    bench.reopen(builder -> builder);
    assertThat(bench.writ().plan(Flow.parse(manifest)).toJson().toString())
        .contains(
            "no network, read-only, non-root, no capabilities, 256 MiB, cpus 1, pids 128, timeout 1h30m,"
                + " reads /workspace/engine; waived if not enforceable: pids",
            "[\"isolated\",\"waive.pids\"]");
    Path file = outside.resolve("run.writ");
    bench.startManifest(manifest).await().export(file);

    engine.set("verbs", "");
    assertThat(bench.dryRun().startManifest(manifest).await().status())
        .isEqualTo(RunStatus.SUCCEEDED);
    assertThat(engine.lines("verbs")).isEmpty();
    Files.delete(engine.path);
    assertThat(Envelope.read(file).replay(LocalTools.all()).verdict())
        .isEqualTo(Verdict.ACCEPTABLE);
  }

  @Test
  void a_run_that_began_isolated_does_not_continue_on_the_host() {
    bench.policy("{commands: [touch], ask: ['tool:process.run']}");
    Run waiting = bench.run("process.run", Map.of("command", List.of("touch", "ran")));
    bench.only(LocalTools.processes());

    assertThat(bench.approve(waiting).failure().orElseThrow().code())
        .isEqualTo(ErrorCode.TOOL_CHANGED);
    assertThat(workspace.resolve("ran")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          memoryMiB: 0       | memoryMiB must be from 8
          cpus: 0.001        | cpus must be from 0.01
          pids: -1           | pids must be from 1
          timeout: 0s        | timeout must be a duration
          read: [../up]      | must be relative
          write: ["a,ro=no"] | a comma
          waive: [network]   | waive
          network: host      | network
          """)
  void a_bad_setting_is_refused_by_the_plan(String setting, String reason) {
    bench.reopen(builder -> builder);
    assertThatThrownBy(() -> bench.writ().plan(Flow.parse(manifest(setting))))
        .hasMessageContaining(reason);
  }

  @Test
  void java_settings_are_checked_where_they_are_made() {
    assertThatThrownBy(() -> Container.of("podman", "busybox:latest"))
        .hasMessageContaining("is not pinned");
    assertThatThrownBy(() -> engine.container().waive("network"))
        .hasMessageContaining("can be waived");
    assertThatThrownBy(() -> engine.container().timeout(Duration.ofSeconds(-1)))
        .hasMessageContaining("timeout");
    assertThatThrownBy(() -> Container.fromJson(Json.object().with("memory", 1)))
        .hasMessageContaining("memoryMiB");
  }

  @Test
  void neither_path_nor_cwd_makes_a_granted_name_lead_to_another_program() throws IOException {
    bench.policy("commands: [echo, ./build, /bin/echo]");
    Map<String, String> path = Map.of("PATH", "/workspace/out");

    assertThat(bench.failure("process.run", Map.of("command", List.of("echo"), "env", path)))
        .startsWith("denied")
        .contains("PATH");
    assertThat(bench.failure("process.run", Map.of("command", List.of("./build"), "cwd", "out")))
        .startsWith("denied")
        .contains("cwd");
    assertThat(engine.lines("verbs")).doesNotContain("start");

    bench.output("process.run", Map.of("command", List.of("/bin/echo"), "env", path, "cwd", "out"));
    assertThat(engine.lines("verbs")).containsOnlyOnce("start");
  }

  @Test
  void the_engine_does_not_run_in_the_hosts_folder() throws IOException {
    bench.output("process.run", ECHO);

    assertThat(engine.lines("folders"))
        .containsOnly(Path.of(System.getProperty("java.io.tmpdir")).toRealPath().toString());
  }
}
