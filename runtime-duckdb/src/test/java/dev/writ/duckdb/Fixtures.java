package dev.writ.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** Runs, entries and stores for the tests. */
final class Fixtures {
  private Fixtures() {}

  static RunSummary run(String id) {
    return RunSummary.of(
        Tenant.DEFAULT, RunId.of(id), "pay", RunStatus.RUNNING, Instant.EPOCH, Instant.EPOCH);
  }

  static List<Entry> entries(long first, long last) {
    return LongStream.rangeClosed(first, last)
        .mapToObj(n -> Entry.of(n, Instant.ofEpochMilli(n), "noted", "step", "body " + n))
        .toList();
  }

  static List<Entry> read(Store store, String id) {
    return store.journal().read(Tenant.DEFAULT, RunId.of(id));
  }

  /** Leaves a closed store whose run r1 has three entries. */
  static void seed(Path folder) {
    try (Store store = DuckDbStore.open(folder)) {
      store.journal().append(run("r1"), entries(1, 3));
    }
  }

  static void assertSeeded(Path folder) {
    try (Store store = DuckDbStore.open(folder)) {
      assertThat(read(store, "r1")).isEqualTo(entries(1, 3));
    }
  }

  /** Connects as another program would. */
  static Connection connect(Path folder) throws SQLException {
    return new DuckDBDriver()
        .connect("jdbc:duckdb:" + new Folder(folder).database(), new Properties());
  }

  static void tamper(Path folder, String script) throws SQLException {
    try (Connection connection = connect(folder)) {
      Sql.execute(connection, script);
    }
  }

  /** Leaves what format 1 had. Real stores of that format are among the compatibility fixtures. */
  static void takeBackToFormat1(Path folder) throws SQLException {
    Map<String, List<Entry>> runs = new LinkedHashMap<>();
    try (Store store = DuckDbStore.open(folder)) {
      store
          .journal()
          .scan(
              (run, entries) ->
                  runs.put(run.tenant().name() + "/" + run.id().value(), entries.get()));
    }
    try (Connection connection = connect(folder);
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          DROP TABLE writ_batches; DROP TABLE writ_sums; DROP TABLE writ_deliveries; DROP TABLE writ_status;
          ALTER TABLE writ_runs DROP wake; ALTER TABLE writ_runs DROP waiting_since;
          ALTER TABLE writ_runs DROP generation;
          ALTER TABLE writ_runs DROP details; ALTER TABLE writ_runs DROP terms;
          CREATE TABLE writ_entries (
            run VARCHAR NOT NULL, sequence BIGINT NOT NULL, time TIMESTAMP NOT NULL,
            type VARCHAR NOT NULL, step VARCHAR NOT NULL, body VARCHAR NOT NULL);
          CREATE INDEX writ_entries_by_run ON writ_entries (run);
          UPDATE writ_format SET version = 1""");
      try (DuckDBAppender rows =
          connection.unwrap(DuckDBConnection.class).createAppender("writ_entries")) {
        for (Map.Entry<String, List<Entry>> run : runs.entrySet()) {
          for (Entry entry : run.getValue()) {
            rows.beginRow().append(run.getKey()).append(entry.sequence());
            rows.appendEpochMicros(entry.time().toEpochMilli() * 1000);
            rows.append(entry.type()).append(entry.step()).append(entry.body()).endRow();
          }
        }
        rows.flush();
      }
    }
  }

  static AbstractThrowableAssert<?, ?> assertFails(ErrorCode code, ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            WritException.class, e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
  }

  /** Checks that opening fails, changes none of the database's files, and keeps no lock. */
  static AbstractThrowableAssert<?, ?> assertRefusedUntouched(ErrorCode code, Path folder)
      throws IOException {
    Map<Path, ByteBuffer> before = databaseFiles(folder);
    assertFails(code, () -> DuckDbStore.open(folder));
    assertThat(databaseFiles(folder)).isEqualTo(before);
    return assertFails(code, () -> DuckDbStore.open(folder));
  }

  private static Map<Path, ByteBuffer> databaseFiles(Path folder) throws IOException {
    Map<Path, ByteBuffer> files = new TreeMap<>();
    try (var paths = Files.newDirectoryStream(folder, "journal.*")) {
      for (Path path : paths) {
        files.put(path, ByteBuffer.wrap(Files.readAllBytes(path)));
      }
    }
    return files;
  }
}
