package dev.writ.duckdb;

import static dev.writ.duckdb.Fixtures.assertFails;
import static dev.writ.duckdb.Fixtures.assertRefusedUntouched;
import static dev.writ.duckdb.Fixtures.assertSeeded;
import static dev.writ.duckdb.Fixtures.seed;
import static dev.writ.duckdb.Fixtures.tamper;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatTest {
  private static final String ADD_NOTE =
      "ALTER TABLE writ_runs ADD COLUMN note VARCHAR DEFAULT 'a'";
  private static final String EXTEND_NOTE = "UPDATE writ_runs SET note = note || 'b'";

  static final Format NEXT = currentThen(ADD_NOTE, EXTEND_NOTE);

  @TempDir Path folder;

  private static Format currentThen(String... scripts) {
    return new Format(
        Stream.concat(Format.CURRENT.migrations().stream(), Stream.of(scripts)).toList());
  }

  @BeforeEach
  void seedStore() {
    seed(folder);
  }

  @Test
  void migrations_run_in_order_and_once() throws SQLException {
    openAs(NEXT);
    openAs(NEXT);

    assertNoteAndVersion("ab", NEXT.version());
  }

  @Test
  void a_failed_migration_leaves_the_format_before_it() throws SQLException {
    Format broken = currentThen(ADD_NOTE, EXTEND_NOTE + "; SELECT error('no luck')");

    assertFails(ErrorCode.STORE_FAILED, () -> openAs(broken)).hasMessageContaining("no luck");
    assertNoteAndVersion("a", NEXT.version() - 1);

    openAs(NEXT);
    assertNoteAndVersion("ab", NEXT.version());
  }

  @Test
  void a_newer_format_is_refused_untouched() throws Exception {
    // The change stays in the log, as after a kill, where a careless opener would checkpoint it.
    tamper(folder, "PRAGMA disable_checkpoint_on_shutdown; UPDATE writ_format SET version = 99");
    assertThat(new Folder(folder).wal()).isNotEmptyFile();

    assertRefusedUntouched(ErrorCode.STORE_TOO_NEW, folder)
        .hasMessageContainingAll("format 99", "Upgrade Writ");

    tamper(folder, "UPDATE writ_format SET version = " + Format.CURRENT.version());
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

  private void openAs(Format format) {
    Database.open(new Folder(folder), format).close();
  }

  private void assertNoteAndVersion(String note, int version) throws SQLException {
    try (Connection connection = Fixtures.connect(folder)) {
      List<String> notes =
          Sql.query(connection, "SELECT note FROM writ_runs", List.of(), row -> row.getString(1));
      assertThat(notes).containsExactly(note);
      assertThat(Format.versionOf(connection)).isEqualTo(version);
    }
  }
}
