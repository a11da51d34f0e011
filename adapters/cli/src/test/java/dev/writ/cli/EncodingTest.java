package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class EncodingTest extends CliTest {
  @Test
  void a_windows_1252_file_as_an_input_is_refused_and_nothing_runs() throws Exception {
    Files.writeString(folder.resolve("name.txt"), "René", StandardCharsets.ISO_8859_1);
    flow(Flows.ECHO);
    ProcessBuilder builder =
        new ProcessBuilder(
                "sh",
                "-c",
                "exec \"$@\" run flow.yaml --json --input \"text=$(cat name.txt)\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName())
            .directory(folder.toFile());
    builder.environment().putAll(env);
    builder.environment().put("LC_ALL", "C.UTF-8");
    Process writ = builder.start();
    String out = new String(writ.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(new Outcome(writ.waitFor(), out, "").fails(2, "invalid_use").at("error.message"))
        .contains("Argument 5", "UTF-8");
    assertThat(store).doesNotExist();
  }

  @Test
  void a_secret_that_the_locale_garbled_is_not_used() throws IOException {
    env.put("KEY", "caf\ufffd-1234567890");
    Path flow =
        flow(
            "{writ: 1, name: f, policy: {commands: [env], secrets: [\"env:KEY\"]}, steps: [{id: a, uses: process.run, with: {command: [env], env: {K: {env: KEY}}}}]}");

    assertThat(json("run", flow).fails(2, "secret_missing").out())
        .contains("UTF-8")
        .doesNotContain("1234567890");
  }

  @Test
  void the_guard_denies_a_line_that_is_not_utf_8_and_goes_on() {
    String line =
        "{\"event\":\"call\",\"id\":\"1\",\"tool\":\"bash\",\"input\":{\"command\":\"ls %s\"}}\n";
    byte[] lines =
        (line.formatted("René") + line.formatted("Ana")).getBytes(StandardCharsets.ISO_8859_1);
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    Exit exit =
        Cli.run(
            List.of("guard"),
            env,
            new Terminal(
                new ByteArrayInputStream(lines), out, OutputStream.nullOutputStream(), false),
            interrupt);

    assertThat(exit).isEqualTo(Exit.INVALID);
    assertThat(out.toString(StandardCharsets.UTF_8).lines())
        .satisfiesExactly(
            first -> assertThat(first).contains("\"deny\"", "Not valid UTF-8"),
            second -> assertThat(second).contains("\"allow\""));
  }

  /**
   * In that run a condition, a route, two policy rules and a verification rule missed an accent.
   */
  @Test
  void a_run_that_0_1_0_began_replays_as_it_was_decided() {
    assertThat(json("replay", "src/test/resources/accents-0.1.0.writ").exits(0).at("verdict"))
        .isEqualTo("acceptable");
  }
}
