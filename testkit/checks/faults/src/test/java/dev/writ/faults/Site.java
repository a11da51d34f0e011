package dev.writ.faults;

import dev.writ.duckdb.DuckDbStore;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import dev.writ.testkit.internal.RawBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** A host's files. The receiver's ledger is on another disk than the store, as it were. */
record Site(Path home) {
  Path disk() {
    return home.resolve("disk");
  }

  Path store() {
    return disk().resolve("store");
  }

  Path backup() {
    return disk().resolve("backup");
  }

  /** The standard error of every child. */
  Path log() {
    return home.resolve("log");
  }

  Ledger ledger() {
    return new Ledger(home.resolve("ledger"));
  }

  /** Leaves the store's runs in the tables of format 1, for the next opener to migrate. */
  void takeBackToFormat1() throws SQLException {
    Map<String, List<Entry>> runs = new LinkedHashMap<>();
    try (Store store = DuckDbStore.open(store())) {
      store
          .journal()
          .scan(
              (run, entries) ->
                  runs.put(run.tenant().name() + "/" + run.id().value(), entries.get()));
    }
    try (Connection connection =
            DriverManager.getConnection("jdbc:duckdb:" + store().resolve("journal.duckdb"));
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

  /** The folder, if it exists, and all that it holds. A folder comes before its content. */
  static List<Path> tree(Path folder) throws IOException {
    if (Files.notExists(folder)) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(folder)) {
      return all.sorted().toList();
    }
  }

  static void copy(Path from, Path to) throws IOException {
    for (Path path : tree(from)) {
      Files.copy(path, to.resolve(from.relativize(path)));
    }
  }

  static void delete(Path folder) throws IOException {
    List<Path> all = tree(folder);
    for (int i = all.size() - 1; i >= 0; i--) {
      Files.delete(all.get(i));
    }
  }

  /** The files whose name or bytes hold the text. No store among them may be open. */
  static List<Path> holding(String text, Path folder) throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : tree(folder)) {
      if (Files.isRegularFile(file)
          && (file.toString().contains(text) || RawBytes.of(file).contains(text))) {
        found.add(folder.relativize(file));
      }
    }
    return found;
  }
}
