package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the packaged jar as cron or a container would, and on a machine that is set up otherwise.
 */
class UnattendedIT {
  private static final String FLOW =
      """
      writ: 1
      name: IDENTITY
      inputs:
        title: {type: string, default: İstanbul'da 世界}
        price: {type: number, default: 1234.5}
      policy: {commands: [id], ask: ["tool:process.run"]}
      steps:
        - {id: who, uses: process.run, with: {command: [id, -u]}}
      outputs:
        user: ${{ steps.who.output.stdout }}
        line: ${{ inputs.title }} ${{ inputs.price }}
      """;
  private static final String LINE = "İstanbul'da 世界 1234.5";
  private static final Path JAR = Path.of(System.getProperty("writ.jar"));

  @TempDir Path folder;
  private Path work;

  @BeforeEach
  void writeFlow() throws IOException {
    permit(folder, "rwxr-xr-x");
    work = Files.createDirectory(folder.resolve("work"));
    permit(Files.writeString(work.resolve("flow.yaml"), FLOW), "r--r--r--");
    permit(work, "r-xr-xr-x");
  }

  private static Path permit(Path path, String permissions) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(permissions));
  }

  private Path writable(String name) throws IOException {
    return permit(Files.createDirectory(folder.resolve(name)), "rwxrwxrwx");
  }

  private static List<String> java(Path jar, String... options) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of(options));
    command.addAll(List.of("-jar", jar.toString(), "--json"));
    return command;
  }

  private Outcome run(List<String> program, Object... words) throws Exception {
    List<String> command = new ArrayList<>(program);
    Stream.of(words).map(Object::toString).forEach(command::add);
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    Process process =
        new ProcessBuilder(command)
            .directory(work.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      return new Outcome(process.waitFor(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
    }
  }

  private Outcome runApproveAndResume(List<String> writ) throws Exception {
    run(writ, "run", "flow.yaml", "--id", "r1").exits(3);
    run(writ, "approve", "r1", "--actor", "cron").exits(0);
    Outcome finished = run(writ, "resume", "r1").exits(0);
    assertThat(finished.at("outputs.line")).isEqualTo(LINE);
    assertThat(finished.err().lines()).allMatch(line -> line.startsWith("[who] "));
    return finished;
  }

  @Test
  void it_needs_no_root_no_environment_and_only_its_store_and_temporary_folder() throws Exception {
    Path jar = permit(Files.copy(JAR, folder.resolve("writ.jar")), "r--r--r--");
    Path temporary = writable("tmp");
    List<String> writ = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      writ.addAll(List.of("setpriv", "--reuid=10001", "--regid=10001", "--clear-groups"));
    }
    writ.addAll(List.of("env", "-i"));
    writ.addAll(java(jar, "-Djava.io.tmpdir=" + temporary, "-Duser.home=" + work));
    writ.add("--store=" + writable("store"));

    assertThat(runApproveAndResume(writ).at("outputs.user").strip()).matches("[1-9]\\d*");
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void the_locale_time_zone_and_default_charset_change_nothing() throws Exception {
    List<String> usual =
        java(JAR, "-Duser.language=en", "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8");
    List<String> turkish =
        java(
            JAR,
            "-Duser.language=tr",
            "-Duser.country=TR",
            "-Duser.timezone=Pacific/Chatham",
            "-Dfile.encoding=ISO-8859-9");
    Stream.of(usual, turkish).forEach(writ -> writ.add("--store=" + folder.resolve("store")));
    Path envelope = folder.resolve("r1.writ");
    runApproveAndResume(turkish);
    run(turkish, "export", "r1", envelope).exits(0);

    assertThat(run(usual, "replay", envelope, "--flow", "flow.yaml").exits(0).at("verdict"))
        .isEqualTo("acceptable");
    String query = "SELECT started, lower(flow), started::TIMESTAMPTZ::VARCHAR, 1234.5 FROM runs";
    assertThat(run(turkish, "sql", query).exits(0)).isEqualTo(run(usual, "sql", query));
    Object[] wrong = {"run", "flow.yaml", "--input", "price=true"};
    assertThat(run(turkish, wrong).fails(2, "invalid_input")).isEqualTo(run(usual, wrong));
  }

  @Test
  @Tag("interop")
  void the_container_keeps_a_run_in_its_volume_with_all_else_read_only() throws Exception {
    List<String> podman = List.of(System.getProperty("writ.peers") + "/podman/podman");
    String name = "writ-" + UUID.randomUUID();
    Path context = JAR.getParent().getParent();
    run(
            podman,
            "build",
            "--pull=never",
            "--network=none",
            "--layers=false",
            "--build-arg=JRE=localhost/writ-jre",
            "--tag",
            name,
            context)
        .exits(0);
    try {
      List<String> writ = new ArrayList<>(podman);
      writ.addAll(
          List.of(
              "run", "--rm", "--pull=never", "--network=none", "--read-only", "--cap-drop=all"));
      writ.addAll(
          List.of(
              "--volume=" + name + ":/var/lib/writ",
              "--volume=" + work + ":/work:ro",
              name,
              "--json"));

      assertThat(runApproveAndResume(writ).at("outputs.user")).isEqualTo("10001\n");
    } finally {
      run(podman, "volume", "rm", name);
      run(podman, "image", "rm", name);
    }
  }
}
