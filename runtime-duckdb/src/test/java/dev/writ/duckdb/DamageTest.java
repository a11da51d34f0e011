package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Fixtures.assertRefusedUntouched;
import static dev.writ.duckdb.Fixtures.entries;
import static dev.writ.duckdb.Fixtures.read;
import static dev.writ.duckdb.Fixtures.run;
import static dev.writ.duckdb.Fixtures.seed;
import static dev.writ.duckdb.Fixtures.tamper;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DamageTest {
  private static final String KEEP_LOG = "PRAGMA disable_checkpoint_on_shutdown;";

  @TempDir Path folder;
  private Path database;
  private Path log;

  @BeforeEach
  void seedStore() {
    seed(folder);
    database = new Folder(folder).database();
    log = new Folder(folder).wal();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.001, 0.02, 0.5, 0.9})
  void a_truncated_or_emptied_database_is_refused_untouched(double kept) throws IOException {
    byte[] bytes = Files.readAllBytes(database);
    Files.write(database, Arrays.copyOf(bytes, (int) (bytes.length * kept)));

    assertThat(DuckDbStore.exists(folder)).isTrue();
    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder).hasMessageContaining("backup");
  }

  @ParameterizedTest
  @ValueSource(ints = {12, 4096, 3 * 4096})
  void an_overwritten_database_is_refused_untouched(int from) throws IOException {
    byte[] bytes = Files.readAllBytes(database);
    Arrays.fill(bytes, from, bytes.length, (byte) 'x');
    Files.write(database, bytes);

    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder);
  }

  @Test
  void a_file_of_another_kind_is_refused_untouched() throws IOException {
    Files.writeString(database, "SQLite format 3\0" + " ".repeat(4096));

    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder).hasMessageContaining("not a DuckDB");
  }

  @Test
  void the_database_of_another_program_is_refused_untouched() throws Exception {
    Files.delete(database);
    tamper(folder, "CREATE TABLE sales AS SELECT 1 AS total");

    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder)
        .hasMessageContaining("not one of Writ's");
  }

  @Test
  void a_log_without_its_database_is_refused_untouched() throws Exception {
    tamper(folder, KEEP_LOG + "UPDATE writ_runs SET flow = 'other'");
    Files.delete(database);

    assertThat(DuckDbStore.exists(folder)).isTrue();
    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder).hasMessageContaining("missing");
  }

  @Test
  void damage_in_the_middle_of_the_log_is_refused_untouched() throws Exception {
    tamper(
        folder, KEEP_LOG + "UPDATE writ_runs SET flow = 'first'; UPDATE writ_runs SET flow = 'b'");
    Files.writeString(log, Files.readString(log, ISO_8859_1).replace("first", "frost"), ISO_8859_1);

    assertRefusedUntouched(ErrorCode.STORE_CORRUPT, folder);
  }

  @Test
  void a_commit_torn_at_the_end_of_the_log_is_dropped() throws Exception {
    tamper(
        folder, KEEP_LOG + "UPDATE writ_runs SET flow = 'whole'; UPDATE writ_runs SET flow = 'b'");
    byte[] bytes = Files.readAllBytes(log);
    Files.write(log, Arrays.copyOf(bytes, bytes.length - 30));

    try (Store store = DuckDbStore.open(folder)) {
      assertThat(store.journal().find(RunQuery.all()))
          .extracting(RunSummary::flow)
          .containsExactly("whole");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM writ_batches",
        "UPDATE writ_batches SET first = 2",
        "INSERT INTO writ_batches FROM writ_batches",
        "UPDATE writ_batches SET entries = ''",
        "UPDATE writ_batches SET entries = entries[:-2]",
        "UPDATE writ_batches SET entries = entries[:-5] || unhex('00000000')",
        "UPDATE writ_batches SET entries = entries[:20] || unhex('55') || entries[22:]",
        "UPDATE writ_batches SET entries = unhex('7FFFFFFF') || entries[5:]",
        "UPDATE writ_batches SET entries = unhex('FFFFFFFF') || entries[5:]",
        "UPDATE writ_batches SET entries = unhex('00000001') || entries[5:]",
        "UPDATE writ_runs SET entries = 2",
        "DELETE FROM writ_runs"
      })
  void a_run_whose_entries_do_not_match_its_count_is_corrupt_alone(String edit)
      throws SQLException {
    tamper(folder, edit);

    try (Store store = DuckDbStore.open(folder)) {
      assertFails(ErrorCode.STORE_CORRUPT, () -> read(store, "r1")).hasMessageContaining("run r1");
      store.journal().append(run("r2"), entries(1, 2));
      assertThat(read(store, "r2")).isEqualTo(entries(1, 2));
    }
  }
}
