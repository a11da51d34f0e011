package dev.writ.faults;

import dev.writ.duckdb.DuckDbStore;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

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
    DuckDbStore.open(store()).close();
    try (Connection connection =
            DriverManager.getConnection("jdbc:duckdb:" + store().resolve("journal.duckdb"));
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          DROP TABLE writ_reservations; DROP TABLE writ_sums; DROP TABLE writ_deliveries; DROP TABLE writ_status;
          ALTER TABLE writ_runs DROP wake; ALTER TABLE writ_runs DROP waiting_since;
          ALTER TABLE writ_runs DROP generation;
          ALTER TABLE writ_runs DROP details; ALTER TABLE writ_runs DROP terms;
          UPDATE writ_format SET version = 1""");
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
          && (file.toString().contains(text)
              || Files.readString(file, StandardCharsets.ISO_8859_1).contains(text))) {
        found.add(folder.relativize(file));
      }
    }
    return found;
  }
}
