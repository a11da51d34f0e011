package dev.writ.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A command that only looks changes nothing. */
class ReadOnlyTest extends CliTest {
  private Path flow;

  @BeforeEach
  void writeAFlowWithAPack() throws IOException {
    Files.createDirectory(folder.resolve("kit"));
    file("kit/pack.yaml", "{writ: 1, name: kit, version: 1.0.0}");
    flow = flow(Flows.ORDER + "packs: {kit: {path: kit}}\n");
  }

  /** Every file and folder, with the contents of the files that are not the database's own. */
  private Map<Path, String> files() throws IOException {
    Map<Path, String> found = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.toList()) {
        boolean read = Files.isRegularFile(path) && !store.equals(path.getParent());
        found.put(path, read ? Files.readString(path, StandardCharsets.ISO_8859_1) : "");
      }
    }
    return found;
  }

  private Outcome command(String line) {
    return json(
        Stream.of(line.split(" "))
            .map(
                word ->
                    word.equals("FLOW")
                        ? flow
                        : word.equals("FILE") ? folder.resolve("r1.writ") : word)
            .toArray());
  }

  @Test
  void looking_creates_no_lock_file_or_store() throws IOException {
    Map<Path, String> before = files();

    List.of("plan FLOW", "doctor FLOW", "run FLOW --mode plan")
        .forEach(line -> command(line).exits(0));
    List.of(
            "check",
            "runs",
            "show r1",
            "audit",
            "retry r1 --plan",
            "purge r1 --plan",
            "artifacts list",
            "artifacts collect --plan",
            "encrypt --status")
        .forEach(line -> command(line).fails(2, "not_found"));

    assertThat(files()).isEqualTo(before);
  }

  @Test
  void looking_changes_no_lock_file_and_no_run() throws IOException {
    command("run FLOW --id r1").exits(4);
    command("export r1 FILE").exits(0);
    assertThat(folder.resolve("flow.yaml.lock")).exists();
    file("kit/notes.md", "The lock file is now out of date.");
    Map<Path, String> before = files();
    String runs = command("runs").out();

    for (String line :
        List.of(
            "plan FLOW",
            "doctor FLOW",
            "check",
            "show r1",
            "audit",
            "verify FILE",
            "replay FILE --flow FLOW",
            "retry r1 --plan",
            "repair r1 --flow FLOW --plan",
            "purge r1 --plan",
            "artifacts collect --plan",
            "encrypt --status")) {
      assertThat(command(line).exit()).as(line).isIn(0, 4);
      assertThat(files()).as(line).isEqualTo(before);
    }
    assertThat(command("runs").out()).isEqualTo(runs);
  }

  @Test
  void a_dry_run_writes_no_lock_file() {
    command("run FLOW --mode dry-run").exits(0);

    assertThat(folder.resolve("flow.yaml.lock")).doesNotExist();
  }
}
