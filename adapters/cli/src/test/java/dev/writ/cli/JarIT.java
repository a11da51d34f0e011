package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.writ.Writ;
import dev.writ.duckdb.DuckDbStore;
import dev.writ.policy.Secret;
import dev.writ.run.RunQuery;
import dev.writ.testkit.internal.RawBytes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the packaged jar in JVMs of its own. */
// Opening a named pipe ignores interrupts, so only another thread can end a test that hangs.
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JarIT {
  @TempDir Path folder;
  @TempDir Path scratch;
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endLeftovers() {
    started.forEach(Process::destroyForcibly);
  }

  private ProcessBuilder writ(String... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + scratch));
    command.addAll(List.of("-jar", System.getProperty("writ.jar"), "--json"));
    command.addAll(List.of(args));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("WRIT_STORE", "store");
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    return builder;
  }

  private Process start(ProcessBuilder builder) throws IOException {
    Process process =
        builder
            .redirectOutput(scratch.resolve("out").toFile())
            .redirectError(scratch.resolve("err").toFile())
            .start();
    started.add(process);
    return process;
  }

  private Outcome finish(Process process) throws Exception {
    return new Outcome(
        process.waitFor(),
        Files.readString(scratch.resolve("out")),
        Files.readString(scratch.resolve("err")));
  }

  private Outcome run(String... args) throws Exception {
    return finish(start(writ(args)));
  }

  private void exec(Path cwd, String... command) throws Exception {
    finish(start(new ProcessBuilder(command).directory(cwd.toFile()))).exits(0);
  }

  private String flow(String text) throws IOException {
    return Files.writeString(folder.resolve("flow.yaml"), text).toString();
  }

  @Test
  void a_fresh_jvm_approves_by_the_listed_id_and_the_call_runs_once() throws Exception {
    Outcome waiting = run("run", flow(Flows.PAY), "--id", "r1").exits(3);
    assertThat(waiting.err().lines()).allMatch(line -> line.startsWith("[pay] "));
    assertThat(run("approve", waiting.at("waiting.0.id")).exits(0).err()).isEmpty();
    run("resume", "r1").exits(0);
    run("resume", "r1").exits(0);
    assertThat(folder.resolve("ledger")).hasContent("paid");
  }

  @Test
  void ctrl_c_ends_the_process_tree_and_cancels_the_run_with_its_write_in_doubt() throws Exception {
    exec(folder, "mkfifo", "held");
    ProcessBuilder builder =
        writ(
            "run",
            flow(
                Flows.DOUBT.replace(
                    "echo paid >> ledger; kill -9 $$", "exec > held; sleep 600 & echo up; wait")),
            "--id",
            "r1");
    builder.command().addAll(0, restoringSigint());
    Process writ = start(builder);

    // The pipe reaches its end only when the last process that holds it has ended.
    try (BufferedReader holders = Files.newBufferedReader(folder.resolve("held"))) {
      assertThat(holders.readLine()).isEqualTo("up");
      assertThat(new ProcessBuilder("sh", "-c", "kill -INT " + writ.pid()).start().waitFor())
          .isZero();
      assertThat(holders.readLine()).isNull();
    }
    Outcome outcome = finish(writ).exits(130);
    assertThat(outcome.at("status")).isEqualTo("cancelled");
    assertThat(outcome.at("waiting.0.kind")).isEqualTo("in_doubt");
    assertThat(scratch.toFile().list()).containsExactlyInAnyOrder("out", "err");
    assertThat(run("show", "r1").exits(0).at("waiting")).isEqualTo(outcome.at("waiting"));
  }

  /** A background job of a shell ignores SIGINT, and so does every JVM below it. */
  private static List<String> restoringSigint() throws Exception {
    Process gnuEnv = new ProcessBuilder("env", "--default-signal=INT", "true").start();
    return gnuEnv.waitFor() == 0
        ? List.of("env", "--default-signal=INT")
        : List.of("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV");
  }

  @Test
  void a_failed_run_is_previewed_and_repaired_once_and_pays_once() throws Exception {
    run("run", flow(Flows.ORDER), "--id", "r1").fails(4, "not_found");
    assertThat(run("retry", "r1", "--plan").exits(0).at("items.0.action")).isEqualTo("reuse");

    Files.writeString(folder.resolve("rail"), "By rail");
    String mended = flow(Flows.ORDER.replace("default: post", "default: rail"));
    Outcome repaired = run("repair", "r1", "--flow", mended, "--id", "r2").exits(0);
    assertThat(repaired.at("outputs.label")).isEqualTo("By rail");

    assertThat(run("retry", "r1").fails(3, "already_claimed").at("error.message")).contains("r2");
    assertThat(folder.resolve("ledger")).hasContent("paid");
  }

  @Test
  void a_locked_store_names_its_holder_and_gains_no_run() throws Exception {
    try (Writ holder = Writ.builder().store(DuckDbStore.open(folder.resolve("store"))).build()) {
      assertThat(run("run", flow(Flows.ECHO)).fails(5, "store_locked").at("error.message"))
          .contains(String.valueOf(ProcessHandle.current().pid()));
      assertThat(holder.list(RunQuery.all())).isEmpty();
    }
  }

  @Test
  void a_corrupt_store_is_refused_and_left_as_it_is() throws Exception {
    DuckDbStore.open(folder.resolve("store")).close();
    Path database;
    try (Stream<Path> files = Files.list(folder.resolve("store"))) {
      database =
          files.filter(file -> file.toString().endsWith(".duckdb")).findFirst().orElseThrow();
    }
    String damage = "not a database".repeat(1000);
    Files.writeString(database, damage);

    run("run", flow(Flows.ECHO)).fails(5, "store_corrupt");
    assertThat(database).hasContent(damage);
  }

  static Stream<Object[]> badInput() {
    StringBuilder bomb = new StringBuilder("a0: &a0 [lol, lol, lol, lol]\n");
    for (int i = 1; i < 12; i++) {
      bomb.append(
          "a%d: &a%d [%s]\n"
              .formatted(i, i, String.join(", ", Collections.nCopies(4, "*a" + (i - 1)))));
    }
    return Stream.of(
        new Object[] {"malformed", "steps: [", "invalid_manifest"},
        new Object[] {"oversized", Flows.ECHO + "#".repeat(1 << 20), "limit_exceeded"},
        new Object[] {"alias bomb", bomb.toString(), "limit_exceeded"},
        new Object[] {
          "cyclic", Flows.ECHO.replace("id: say,", "id: say, needs: [say],"), "invalid_manifest"
        },
        new Object[] {"wrong input type", Flows.ECHO, "invalid_input"});
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badInput")
  void bad_input_gets_a_stable_code_and_creates_nothing(String name, String manifest, String code)
      throws Exception {
    assertThat(run("run", flow(manifest), "--input", "count=true").fails(2, code).err())
        .as(name)
        .isEmpty();
    assertThat(folder.resolve("store")).doesNotExist();
  }

  @Test
  void planning_loads_no_database_or_http_client_and_prints_utf_8_in_any_locale() throws Exception {
    ProcessBuilder builder = writ("plan", flow(Flows.ECHO.replace("hello", "héllo 🙂")));
    builder.command().add(1, "-Xlog:class+load:file=classes.log");
    builder.environment().put("LC_ALL", "C");

    assertThat(finish(start(builder)).exits(0).at("inputs.text.default")).isEqualTo("héllo 🙂");
    assertThat(Files.readString(folder.resolve("classes.log")).lines())
        .anyMatch(line -> line.contains("PlanView"))
        .noneMatch(line -> line.matches(".*(duckdb|jetty|lucene|jgit|hibernate|networknt).*"))
        .noneMatch(line -> line.contains("ObjectMapper"));
  }

  @Test
  void an_agents_key_is_kept_nowhere_and_replay_needs_neither_it_nor_the_server() throws Exception {
    Files.writeString(folder.resolve("notes.md"), "The launch is on Friday.");
    Files.writeString(folder.resolve("venue.md"), "It is in Oslo.");
    Files.writeString(folder.resolve("team.md"), "Ada leads it.");
    List<Outcome> outcomes = new ArrayList<>();
    try (ChatStub provider = new ChatStub()) {
      provider
          .calls("files_read", "{\"path\":\"notes.md\"}")
          .says("Friday. Your key is " + ChatStub.KEY);
      flow(Flows.DIGEST.formatted(provider.url()));
      ProcessBuilder start =
          writ("run", "flow.yaml", "--id", "r1", "--input", "files=[\"venue.md\", \"team.md\"]");
      start.environment().put("MODEL_KEY", ChatStub.KEY);
      outcomes.add(finish(start(start)).exits(0));

      assertThat(provider.requests())
          .hasSize(2)
          .last()
          .asString()
          .containsSubsequence("It is in Oslo.", "Ada leads it.", "The launch is on Friday.");
    }
    assertThat(outcomes.get(0).at("outputs.summary"))
        .isEqualTo("Friday. Your key is " + Secret.MASK);
    assertThat(outcomes.get(0).err()).contains("[draft] | Friday. Your key is " + Secret.MASK);
    outcomes.add(run("export", "r1", "r1.writ").exits(0));
    outcomes.add(run("replay", "r1.writ").exits(0));

    assertThat(outcomes.get(2).at("verdict")).isEqualTo("acceptable");
    assertThat(outcomes.toString()).doesNotContain(ChatStub.KEY);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(RawBytes.of(file).contains(ChatStub.KEY)).as("the key is in %s", file).isFalse();
      }
    }
  }

  @Test
  void the_jar_knows_its_version() throws Exception {
    assertThat(run("--version").exits(0).at("version")).matches("\\d+\\.\\d+\\.\\d+.*");
  }

  @Test
  void a_report_on_a_git_repository_replays_elsewhere_with_the_workspace_gone(
      @TempDir Path elsewhere) throws Exception {
    Path repository = repository();
    try (InputStream manifest = JarIT.class.getResourceAsStream("/repo-report.yaml")) {
      Files.copy(manifest, repository.resolve("flow.yaml"));
    }

    String report = run("run", "repository/flow.yaml", "--id", "r1").exits(0).at("outputs.report");
    assertThat(repository.resolve(report))
        .content()
        .contains("README.md: 7", "Pages in docs: 1", "\"Copyright\": 1", "Add the docs");
    run("export", "r1", elsewhere.resolve("r1.writ").toString()).exits(0);
    exec(folder, "rm", "-rf", "repository", "store");

    Outcome replay =
        finish(start(writ("replay", "r1.writ").directory(elsewhere.toFile()))).exits(0);
    assertThat(replay.at("verdict")).isEqualTo("acceptable");
    assertThat(replay.at("calls")).isEqualTo("5");
    assertThat(elsewhere.toFile().list()).containsExactly("r1.writ");
    assertThat(folder).isEmptyDirectory();
  }

  private Path repository() throws Exception {
    try {
      exec(folder, "git", "init", "repository");
    } catch (IOException e) {
      abort("Git is not installed.");
    }
    Path repository = folder.resolve("repository");
    Files.writeString(repository.resolve("README.md"), "# Demo\n");
    Files.writeString(
        Files.createDirectory(repository.resolve("docs")).resolve("a.md"), "Copyright\n");
    exec(repository, "git", "add", ".");
    exec(
        repository,
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgSign=false",
        "commit",
        "-m",
        "Add the docs");
    return repository;
  }
}
