package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Fixtures.assertRefusedUntouched;
import static dev.writ.duckdb.Fixtures.assertSeeded;
import static dev.writ.duckdb.Fixtures.seed;
import static dev.writ.duckdb.Fixtures.tamper;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.run.RunQuery;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatTest {
  /** Leaves what format 1 had. Real stores of that format are among the compatibility fixtures. */
  static final String BACK_TO_FORMAT_1 =
      """
      DROP TABLE writ_reservations; DROP TABLE writ_sums; DROP TABLE writ_deliveries; DROP TABLE writ_status;
      ALTER TABLE writ_runs DROP wake; ALTER TABLE writ_runs DROP waiting_since;
      ALTER TABLE writ_runs DROP generation;
      ALTER TABLE writ_runs DROP details; ALTER TABLE writ_runs DROP terms;
      CREATE TABLE copied AS SELECT * FROM writ_entries;
      DROP TABLE writ_entries; ALTER TABLE copied RENAME TO writ_entries;
      CREATE INDEX writ_entries_by_run ON writ_entries (run);
      UPDATE writ_format SET version = 1""";

  @TempDir Path folder;

  @BeforeEach
  void seedStore() {
    seed(folder);
  }

  @Test
  void a_migrated_run_has_its_entries_and_no_index() throws SQLException {
    tamper(folder, BACK_TO_FORMAT_1);

    assertSeeded(folder);

    assertThat(query("SELECT version FROM writ_format")).containsExactly("2");
    try (Store store = DuckDbStore.open(folder)) {
      assertThat(store.journal().find(RunQuery.all().unindexed()))
          .containsExactly(Fixtures.run("r1"));
    }
  }

  @Test
  void a_failed_migration_leaves_the_store_in_its_format() throws SQLException {
    tamper(folder, BACK_TO_FORMAT_1 + "; UPDATE writ_entries SET body = NULL WHERE sequence = 3");

    assertFails(ErrorCode.STORE_FAILED, () -> DuckDbStore.open(folder))
        .hasMessageContaining("body");

    assertThat(query("SELECT version FROM writ_format")).containsExactly("1");
    assertThat(folder).isDirectoryNotContaining("glob:**/journal.new*");
    tamper(folder, "UPDATE writ_entries SET body = 'body 3' WHERE sequence = 3");
    assertSeeded(folder);
  }

  @Test
  void long_bodies_are_never_stored_in_the_way_that_makes_reading_them_quadratic()
      throws SQLException {
    String compression =
        "SELECT DISTINCT compression FROM pragma_storage_info('writ_entries') WHERE column_name = 'body'";
    try (Store store = DuckDbStore.open(folder)) {
      store
          .journal()
          .append(
              Fixtures.run("long"),
              IntStream.rangeClosed(1, 100)
                  .mapToObj(n -> Entry.of(n, Instant.EPOCH, "t", "", ("word " + n).repeat(3000)))
                  .toList());
    }
    assertThat(query(compression)).doesNotContain("ZSTD");

    tamper(folder, BACK_TO_FORMAT_1);
    assertThat(query(compression)).contains("ZSTD");
    assertSeeded(folder);

    assertThat(query(compression)).doesNotContain("ZSTD");
  }

  @Test
  void a_newer_format_is_refused_untouched() throws Exception {
    // The change stays in the log, as after a kill, where a careless opener would checkpoint it.
    tamper(folder, "PRAGMA disable_checkpoint_on_shutdown; UPDATE writ_format SET version = 99");
    assertThat(new Folder(folder).wal()).isNotEmptyFile();

    assertRefusedUntouched(ErrorCode.STORE_TOO_NEW, folder)
        .hasMessageContainingAll("format 99", "Upgrade Writ");

    tamper(folder, "UPDATE writ_format SET version = " + Format.VERSION);
    assertSeeded(folder);
  }

  @Test
  void a_file_from_a_later_duckdb_is_refused_untouched() throws IOException {
    Path database = new Folder(folder).database();
    ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(database)).order(ByteOrder.LITTLE_ENDIAN);
    // The header is a checksum, "DUCK" and the version. The checksum XORs a hash of each word.
    long hash = 0xbf58476d1ce4e5b9L;
    long before = file.getLong(8);
    file.putInt(12, 120);
    file.putLong(0, file.getLong(0) ^ (before * hash) ^ (file.getLong(8) * hash));
    Files.write(database, file.array());

    assertRefusedUntouched(ErrorCode.STORE_TOO_NEW, folder).hasMessageContaining("later DuckDB");
  }

  private List<String> query(String sql) throws SQLException {
    try (Connection connection = Fixtures.connect(folder)) {
      return Sql.query(connection, sql, List.of(), row -> row.getString(1));
    }
  }
}
