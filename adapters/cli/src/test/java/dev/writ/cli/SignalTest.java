package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real signals, to the command line in a JVM of its own. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SignalTest extends CliTest {
  private static final String TWO_WRITES =
      """
    writ: 1
    name: two
    policy: {commands: [sh]}
    steps:
      - {id: a, uses: process.run, with: {command: [sh, -c, "echo a >> ledger"]}}
      - {id: nap, needs: [a], uses: sleep, with: {for: 25s}}
      - {id: b, needs: [nap], uses: process.run, with: {command: [sh, -c, "echo b >> ledger"]}}
    """;

  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endLeftovers() {
    started.forEach(Process::destroyForcibly);
  }

  private Process start(String... args) throws IOException {
    // A background job ignores SIGINT, one under nohup ignores SIGHUP, and so would this JVM.
    List<String> command =
        new ArrayList<>(
            List.of(
                "perl",
                "-e",
                "$SIG{INT} = $SIG{HUP} = 'DEFAULT'; exec @ARGV",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "--json"));
    command.addAll(List.of(args));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(env);
    Process process = builder.start();
    started.add(process);
    return process;
  }

  private static void awaitProgress(Process writ, String line) {
    assertThat(writ.errorReader().lines().anyMatch(printed -> printed.endsWith(line)))
        .as(line)
        .isTrue();
  }

  private static Outcome signal(Process writ, String name) throws Exception {
    assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + writ.pid()).start().waitFor())
        .isZero();
    return new Outcome(writ.waitFor(), String.valueOf(writ.inputReader().readLine()), "");
  }

  @ParameterizedTest
  @CsvSource({"TERM,143", "HUP,129"})
  void a_signal_leaves_the_run_to_be_resumed(String name, int exit) throws Exception {
    Process writ = start("run", flow(TWO_WRITES).toString(), "--id", "r1");
    awaitProgress(writ, "[nap] waiting");

    assertThat(signal(writ, name).fails(exit, "closed").at("error.message"))
        .contains("writ resume r1");

    try (Writ later =
        Writ.builder()
            .store(DuckDbStore.open(store))
            .register(Host.TOOLS)
            .clock(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(1)))
            .autoResume(false)
            .build()) {
      assertThat(later.resume(RunId.of("r1")).await().status()).isEqualTo(RunStatus.SUCCEEDED);
    }
    assertThat(folder.resolve("ledger")).hasContent("a\nb");
  }

  @Test
  void ctrl_c_cancels_the_run() throws Exception {
    Process writ = start("run", flow(TWO_WRITES).toString(), "--id", "r1");
    awaitProgress(writ, "[nap] waiting");

    assertThat(signal(writ, "INT").exits(130).at("status")).isEqualTo("cancelled");
  }

  @Test
  void sigterm_during_a_compensation_leaves_it_to_the_resume_of_its_source() throws Exception {
    Path saga =
        flow(
            """
    writ: 1
    name: saga
    onFailure: compensate
    policy: {commands: [sh]}
    steps:
      - id: a
        uses: process.run
        with: {command: [sh, -c, "echo a >> ledger"]}
        compensate: {uses: process.run, with: {command: [sh, -c, "echo undo a >> ledger"]}}
      - id: b
        needs: [a]
        uses: process.run
        with: {command: [sh, -c, "echo b >> ledger"]}
        compensate: {uses: process.run, with: {command: [sh, -c, "echo undo b >> ledger; echo up > pipe; read never < pipe"]}}
      - {id: c, needs: [b], uses: assert, with: {that: false}}
    """);
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Process writ = start("run", saga.toString(), "--id", "r1");
    assertThat(Files.readAllLines(pipe)).containsExactly("up");

    signal(writ, "TERM").fails(143, "closed");

    String doubt = json("resume", "r1").exits(4).at("compensation.waiting.0.id");
    json(
            "reconcile",
            doubt,
            "applied",
            "--result",
            "{\"exitCode\":0,\"stdout\":\"\",\"stderr\":\"\"}")
        .exits(0);

    assertThat(json("resume", "r1").exits(4).at("compensation.status")).isEqualTo("succeeded");
    assertThat(folder.resolve("ledger")).hasContent("a\nb\nundo b\nundo a");
  }

  @Test
  void sigterm_cancels_nothing_at_a_host_or_through_its_client() throws Exception {
    env.put("WRIT_TOKEN", "own");
    Process host =
        start(
            "serve",
            "--port",
            "0",
            "--flow",
            flow(TWO_WRITES.replace("echo a >> ledger", "echo up > pipe")).toString());
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    String url = Json.parse(host.inputReader().readLine()).asObject().get("url").asText();
    Process client = start("run", "two", "--id", "r1", "--url", url);
    assertThat(Files.readAllLines(pipe)).containsExactly("up");

    signal(client, "TERM").fails(143, "closed");
    signal(host, "TERM").exits(143);

    assertThat(json("show", "r1").at("status")).isIn("waiting", "running");
  }
}
