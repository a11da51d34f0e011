package dev.writ.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.json.Json;
import dev.writ.policy.Secret;
import dev.writ.run.Run;
import dev.writ.tool.EffectKind;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real Podman, from {@code .ci/peers/podman.sh}. It must be able to enforce every limit. */
@Tag("interop")
class PodmanTest extends LocalTest {
  private static final String POLICY =
      "{commands: [sh, nope], files: {read: [.], write: [out]}, secrets: ['file:key']}";

  /** Holds a named pipe open for as long as anything in the container lives. */
  private static final String HOLD = "trap '' TERM INT HUP; exec > held; sleep 600 & echo up; wait";

  private Container container;

  private static Container installed() throws IOException {
    Path home = Path.of(System.getProperty("writ.peers"), "podman");
    return Container.of(
        home.resolve("podman").toString(), Files.readString(home.resolve("image")).strip());
  }

  @BeforeEach
  void isolate() throws IOException {
    container = installed();
    bench.only(LocalTools.isolated(container)).policy(POLICY);
  }

  private static Map<String, ?> sh(String script) {
    return Map.of("command", List.of("sh", "-c", script));
  }

  private String stdout(Map<String, ?> input) {
    return bench.output("process.run", input).get("stdout").asText();
  }

  private List<String> containersOf(Object run) throws Exception {
    Process ps =
        new ProcessBuilder(
                container.engine, "ps", "--all", "--quiet", "--filter=label=dev.writ.run=" + run)
            .start();
    List<String> ids = ps.inputReader(StandardCharsets.UTF_8).lines().toList();
    assertThat(ps.waitFor()).isZero();
    return ids;
  }

  private Path held() throws Exception {
    Path held = bench.fifo("held");
    assertThat(held.toFile().setWritable(true, false)).isTrue();
    bench.only(LocalTools.isolated(container.read(".")));
    return held;
  }

  @Test
  void a_command_has_no_root_capabilities_network_or_writable_image() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String seen =
          stdout(
              sh(
                  """
                  exec 2>&1
                  echo "uid $(id -u)"; grep -E 'CapBnd|NoNewPrivs' /proc/self/status
                  echo "nets" $(ls /sys/class/net) .; nc -w 2 127.0.0.1 %s
                  touch /open/x; ls %s; touch /tmp/x && echo scratch
                  """
                      .formatted(server.getLocalPort(), outside)));
      assertThat(seen)
          .containsPattern("uid [1-9]")
          .contains(
              "CapBnd:\t0000000000000000",
              "NoNewPrivs:\t1",
              "nets lo .",
              "Connection refused",
              "/open/x: Read-only file system",
              outside + ": No such file",
              "scratch");
    }
  }

  @Test
  void only_mounted_paths_are_there_and_secrets_arrive_by_reference() throws IOException {
    assertThat(bench.file("in/a", "text").toFile().setWritable(true, false)).isTrue();
    bench.file("key", " open \"sesame\" #");
    bench.only(LocalTools.isolated(container.read("in").write("out")));
    String script =
        "exec 2>&1; ls ..; echo x > ../in/a; printf %s \"$(cat ../in/a)$KEY\" | tee copy";

    assertThat(
            stdout(
                Map.of(
                    "command",
                    List.of("sh", "-c", script),
                    "cwd",
                    "out",
                    "env",
                    Map.of("KEY", Secret.file("key")))))
        .startsWith("in\nout\n")
        .contains("Read-only file system")
        .endsWith("text" + Secret.MASK);
    assertThat(workspace.resolve("out/copy")).hasContent("text open \"sesame\" #");
  }

  @Test
  void the_kernel_enforces_memory_cpu_and_pids() {
    bench.only(LocalTools.isolated(container.memoryMiB(32).cpus(0.5).pids(24)));
    assertThat(stdout(sh("cd /sys/fs/cgroup; cat cpu.max || cat cpu/cpu.cfs_quota_us")))
        .startsWith("50000");
    assertThat(bench.failure("process.run", sh("for i in $(seq 40); do sleep 600 & done")))
        .contains("can't fork");
    assertThat(
            bench
                .run("process.run", sh("exec dd if=/dev/zero of=/dev/null bs=128M count=1"))
                .doubts())
        .singleElement()
        .satisfies(doubt -> assertThat(doubt.reason()).contains("memory limit"));
  }

  @Test
  void a_missing_image_or_program_is_told_from_a_failing_command() {
    assertThat(bench.failure("process.run", sh("echo mine >&2; exit 125")))
        .contains("'sh' exited with code 125", "mine");
    assertThat(bench.failure("process.run", Map.of("command", List.of("nope"))))
        .contains("Cannot start 'nope'");
    bench.only(LocalTools.isolated(Container.of(container.engine, StandInEngine.IMAGE)));
    assertThatThrownBy(() -> bench.run("process.run", sh("true")))
        .hasMessageContaining("image not known");
  }

  @Test
  void too_much_output_or_time_is_in_doubt_and_leaves_no_container() throws Exception {
    bench.only(LocalTools.isolated(container.outputBytes(5000)));
    Run loud = bench.run("process.run", sh("yes"));
    assertThat(loud.doubts().get(0).reason()).contains("more than 5000 bytes");
    assertThat(containersOf(loud.id())).isEmpty();

    bench.only(LocalTools.isolated(container.timeout(Duration.ofSeconds(4))));
    Run slow = bench.run("process.run", sh("sleep 600"));
    assertThat(slow.doubts()).hasSize(1);
    bench.reopen(builder -> builder);
    assertThat(containersOf(slow.id())).isEmpty();
  }

  @Test
  void killing_the_engines_client_ends_the_container_and_leaves_the_call_in_doubt()
      throws Exception {
    Path held = held();
    Run run = bench.start("process.run", sh(HOLD));
    try (BufferedReader holders = Files.newBufferedReader(held)) {
      assertThat(holders.readLine()).isEqualTo("up");
      assertThat(containersOf(run.id())).hasSize(1);
      List<ProcessHandle> clients =
          ProcessHandle.current()
              .children()
              .filter(child -> child.info().commandLine().orElse("").contains("--attach"))
              .toList();
      assertThat(clients).hasSize(1);
      clients.get(0).destroyForcibly();
      assertThat(holders.readLine()).isNull();
    }
    assertThat(run.await().doubts()).hasSize(1);
    assertThat(containersOf(run.id())).isEmpty();
  }

  /** A host for the next test to kill. */
  static final class Host {
    private Host() {}

    public static void main(String[] args) throws IOException {
      try (Bench host = new Bench(Path.of(args[0]))) {
        host.only(LocalTools.isolated(installed().read(".")))
            .policy(POLICY)
            .run("process.run", sh(HOLD));
      }
    }
  }

  @Test
  void killing_the_jvm_ends_the_container() throws Exception {
    Path held = held();
    String classPath =
        System.getProperty("jdk.module.path", "")
            + File.pathSeparator
            + System.getProperty("java.class.path");
    Process host =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classPath,
                "-Dwrit.peers=" + System.getProperty("writ.peers"),
                Host.class.getName(),
                workspace.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (BufferedReader holders = Files.newBufferedReader(held)) {
      assertThat(holders.readLine()).isEqualTo("up");
      host.destroyForcibly();
      assertThat(holders.readLine()).isNull();
    } finally {
      host.destroyForcibly();
    }
  }

  @Test
  void a_manifest_runs_an_extension_in_a_container() throws IOException {
    Path program =
        bench.script(
            "serve",
            """
        read -r _; echo '%s'
        read -r call; echo "{\\"type\\": \\"result\\", \\"output\\": {\\"at\\": \\"$PWD\\", \\"call\\": $call}}"
        """
                .formatted(ExtensionTest.ready(EffectKind.ONCE)));
    assertThat(program.toFile().setExecutable(true, false)).isTrue();
    bench.reopen(builder -> builder);
    Run run =
        bench
            .startManifest(
                """
                writ: 1
                name: boxed
                policy: {commands: ["%1$s"], files: {read: [serve]}}
                extensions:
                  sample:
                    command: [./serve]
                    container: {engine: "%1$s", image: "%2$s", read: [serve]}
                    tools: {go: {input: {type: object}, output: {type: object}}}
                steps: [{id: call, uses: "extensions:sample/go", with: {n: 7}}]
                outputs: {at: "${{ steps.call.output.at }}", n: "${{ steps.call.output.call.input.n }}"}
                """
                    .formatted(container.engine, container.image))
            .await();
    assertThat(run.outputs())
        .as("%s", run.failure())
        .isEqualTo(Json.from(Map.of("at", "/workspace", "n", 7)));
  }
}
