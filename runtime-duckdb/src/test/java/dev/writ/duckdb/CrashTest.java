package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertSeeded;
import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.read;
import static dev.writ.duckdb.Fixtures.seed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashTest {
  @TempDir Path folder;
  @TempDir Path tmpdir;

  @Test
  void every_acknowledged_append_survives_each_of_several_kills() throws IOException {
    for (int kill = 0; kill < 4; kill++) {
      List<String> acknowledged = new ArrayList<>();
      try (Child child = new Child(tmpdir, "append", folder)) {
        while (acknowledged.size() < 50 + 70 * kill) {
          acknowledged.add(child.line());
        }
        child.kill();
        acknowledged.addAll(child.rest());
      }
      assertThat(new Folder(folder).commitLogs().get(0)).as("a log to recover").isNotEmptyFile();
      assertSurvived(acknowledged);
    }
  }

  /** Checks a copy, so that the next child finds the store just as the kill left it. */
  private void assertSurvived(List<String> acknowledged) throws IOException {
    Folder copy = new Folder(Files.createTempDirectory(tmpdir, "copy"));
    try (var files = Files.newDirectoryStream(folder, "journal.*")) {
      for (Path file : files) {
        Files.copy(file, copy.path().resolve(file.getFileName()));
      }
    }
    Map<String, Integer> last = new HashMap<>();
    for (String line : acknowledged) {
      last.merge(line.split(" ")[0], Integer.valueOf(line.split(" ")[1]), Math::max);
    }
    try (Store store = DuckDbStore.open(copy.path())) {
      assertThat(store.generation()).as("a kill holds no run").isZero();
      last.forEach(
          (id, count) ->
              // One more append may have committed without being acknowledged, but only whole.
              assertThat(read(store, id)).as(id).isIn(entries(1, count), entries(1, count + 3)));
    }
  }

  @Test
  void a_store_opens_after_a_halt_just_after_its_creation() throws IOException {
    try (Child child = new Child(tmpdir, "halt", folder)) {
      assertThat(child.rest()).isEmpty();
    }
    assertThat(DuckDbStore.exists(folder)).isTrue();

    seed(folder);
    assertSeeded(folder);
  }

  @Test
  void a_creation_that_was_cut_short_starts_again() throws IOException {
    Files.writeString(folder.resolve("journal.new"), "half a header");
    Files.writeString(folder.resolve("journal.new.wal"), "half a commit");
    assertThat(DuckDbStore.exists(folder)).isFalse();

    seed(folder);

    assertSeeded(folder);
    assertThat(folder).isDirectoryNotContaining("glob:**/journal.new*");
  }

  @Test
  void a_store_opens_after_a_halt_just_after_a_migration() throws Exception {
    seed(folder);
    Fixtures.takeBackToFormat1(folder);
    try (Child child = new Child(tmpdir, "halt", folder)) {
      assertThat(child.rest()).isEmpty();
    }
    try (Connection connection = Fixtures.connect(folder)) {
      assertThat(Format.versionOf(connection)).isEqualTo(Format.VERSION);
    }

    try (var journal = new DuckDbJournal(Database.open(new Folder(folder)))) {
      assertThat(journal.read(Tenant.DEFAULT, RunId.of("r1"))).isEqualTo(entries(1, 3));
    }
  }

  @Test
  void a_native_library_that_cannot_load_names_the_fix_every_time() throws IOException {
    Path unusable = tmpdir.resolve("missing");

    try (Child child = new Child(unusable, "try-twice", folder)) {
      assertThat(child.rest())
          .hasSize(2)
          .allSatisfy(
              line ->
                  assertThat(line)
                      .startsWith("store_failed: DuckDB's native library did not load")
                      .contains(unusable.toString(), "-Djava.io.tmpdir=", "noexec", "Alpine"));
    }
    assertThat(DuckDbStore.exists(folder)).isFalse();
  }
}
