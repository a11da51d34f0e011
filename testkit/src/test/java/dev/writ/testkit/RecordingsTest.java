package dev.writ.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingsTest {
  @TempDir Path folder;

  private List<String> host(Map<String, String> environment, String... rounds) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                RecordedHost.class.getName()));
    command.addAll(List.of(rounds));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return Stream.of(output.split("-----")).skip(1).toList();
  }

  private Map<String, String> files() throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (var listed = Files.newDirectoryStream(recordings())) {
      for (Path file : listed) {
        files.put(file.getFileName().toString(), Files.readString(file));
      }
    }
    return files;
  }

  private Path recordings() {
    return folder.resolve("src/test/resources/recordings/" + RecordedHost.class.getName());
  }

  @Test
  void it_records_once_replays_afterwards_and_never_records_in_ci() throws Exception {
    List<String> rounds =
        host(
            Map.of("CI", "false"),
            "Pay now.",
            "Go",
            "Pay now.",
            "Go",
            "Pay later.",
            "Go",
            "Pay now.",
            "Stop");

    assertThat(rounds.get(0))
        .contains(
            "passed 3, paid [ana, bo1, bo2, cy, cy]",
            "Only a finished run is recorded",
            "new recording, which is not kept");
    assertThat(rounds.get(1)).contains("passed 3, paid []");
    assertThat(rounds.get(2))
        .contains(
            "passed 2, paid []",
            "agent.writ",
            "recorded: \"Pay now.\"",
            "replayed: \"Pay later.\"");
    assertThat(rounds.get(3)).contains("passed 2, paid []", "At inputs.prompt", "\"Stop\"");
    assertThat(files())
        .containsOnlyKeys(
            "agent.writ", "twice.1.writ", "twice.1-2.writ", "twice.2.writ", "twice.2-2.writ");

    Files.delete(recordings().resolve("agent.writ"));
    Map<String, String> before = files();

    assertThat(host(Map.of("CI", "true"), "Pay now.", "Go").get(0))
        .contains("passed 2, paid []", "agent.writ, and none is made where CI is set");
    assertThat(files()).isEqualTo(before);
  }
}
