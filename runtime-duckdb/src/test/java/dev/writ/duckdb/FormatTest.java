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
  @TempDir Path folder;

  @BeforeEach
  void seedStore() {
    seed(folder);
  }

  @Test
  void a_migrated_run_has_its_entries_and_no_index() throws SQLException {
    Fixtures.takeBackToFormat1(folder);

    assertSeeded(folder);

    assertThat(query("SELECT version FROM writ_format")).containsExactly("2");
    try (Store store = DuckDbStore.open(folder)) {
      assertThat(store.journal().find(RunQuery.all().unindexed()))
          .containsExactly(Fixtures.run("r1"));
    }
  }

  @Test
  void a_failed_migration_leaves_the_store_in_its_format() throws SQLException {
    Fixtures.takeBackToFormat1(folder);
    tamper(folder, "DROP INDEX writ_entries_by_run; ALTER TABLE writ_entries RENAME body TO lost");

    assertFails(ErrorCode.STORE_FAILED, () -> DuckDbStore.open(folder))
        .hasMessageContaining("body");

    assertThat(query("SELECT version FROM writ_format")).containsExactly("1");
    assertThat(folder).isDirectoryNotContaining("glob:**/journal.new*");
    tamper(folder, "ALTER TABLE writ_entries RENAME lost TO body");
    assertSeeded(folder);
  }

  @Test
  void long_runs_are_split_and_never_stored_in_the_way_that_makes_reading_them_quadratic()
      throws SQLException {
    String compression =
        "SELECT DISTINCT compression FROM pragma_storage_info('writ_batches') WHERE segment_type = 'BLOB'";
    String firsts = "SELECT first FROM writ_batches WHERE run = 'default/long' ORDER BY first";
    List<Entry> entries =
        IntStream.rangeClosed(1, 100)
            .mapToObj(
                n -> Entry.of(n, Instant.EPOCH, "t", "", "word %03d".formatted(n).repeat(3000)))
            .toList();
    try (Store store = DuckDbStore.open(folder)) {
      store.journal().append(Fixtures.run("long"), entries);
    }
    assertThat(query(compression)).containsExactly("Uncompressed");
    assertThat(query(firsts)).containsExactly("1", "45", "89");

    Fixtures.takeBackToFormat1(folder);
    try (Store store = DuckDbStore.open(folder)) {
      assertThat(Fixtures.read(store, "long")).isEqualTo(entries);
    }

    assertThat(query(compression)).containsExactly("Uncompressed");
    assertThat(query(firsts)).containsExactly("1", "45", "89");
  }

  @Test
  void interleaved_runs_migrate_whole_and_a_damaged_one_stays_damaged_alone() throws SQLException {
    try (Store store = DuckDbStore.open(folder)) {
      store.journal().append(Fixtures.run("gap"), Fixtures.entries(1, 3));
      store.journal().append(Fixtures.run("long"), Fixtures.entries(1, 5000));
    }
    Fixtures.takeBackToFormat1(folder);
    tamper(
        folder,
        """
        CREATE TEMP TABLE kept AS FROM writ_entries; DELETE FROM writ_entries;
        INSERT INTO writ_entries FROM kept ORDER BY sequence // 3 DESC, run, sequence;
        UPDATE writ_entries SET sequence = 1 WHERE run = 'default/gap' AND sequence = 2""");

    assertSeeded(folder);

    try (Store store = DuckDbStore.open(folder)) {
      assertThat(Fixtures.read(store, "long")).isEqualTo(Fixtures.entries(1, 5000));
      assertFails(ErrorCode.STORE_CORRUPT, () -> Fixtures.read(store, "gap"));
    }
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
