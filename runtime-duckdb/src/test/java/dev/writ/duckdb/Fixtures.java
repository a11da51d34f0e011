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
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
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
