package dev.writ.duckdb;

import dev.writ.spi.Entry;
import dev.writ.spi.Reservation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * The statements on entries, with their reservations and deliveries. The caller owns the
 * transaction.
 */
final class EntryTables {
  /** What is read at once, which bounds the memory that it takes. */
  static final int RUNS_AT_ONCE = 100;

  private static final int ENTRIES_AT_ONCE = 2000;

  static final String ENTRIES_OF_RUNS =
      "SELECT run, first, entries FROM writ_batches WHERE run IN (%s)";

  private static final String OWED_OF_RUNS =
      "SELECT run, sequence, subscriber FROM writ_deliveries WHERE run IN (%s)";

  private record Place(String run, long sequence) {}

  private EntryTables() {}

  /**
   * The entries of the runs with these keys. Those of a damaged row are left out, so that its run
   * alone is not {@link #isWhole whole}.
   */
  static Map<String, List<Entry>> read(Connection connection, List<String> keys)
      throws SQLException {
    String marks = Sql.repeat("?", keys.size());
    Map<Place, Set<String>> owed = new HashMap<>();
    Sql.query(
        connection,
        OWED_OF_RUNS.formatted(marks),
        keys,
        row ->
            owed.computeIfAbsent(
                    new Place(row.getString(1), row.getLong(2)), unused -> new HashSet<>())
                .add(row.getString(3)));
    Map<String, List<Entry>> runs = new HashMap<>();
    Sql.query(
        connection,
        ENTRIES_OF_RUNS.formatted(marks),
        keys,
        row ->
            runs.computeIfAbsent(row.getString(1), unused -> new ArrayList<>())
                .addAll(BatchRows.unpack(row.getLong(2), row.getBytes(3))));
    runs.forEach(
        (key, entries) -> {
          entries.sort(Comparator.comparingLong(Entry::sequence));
          entries.replaceAll(
              entry -> entry.owedTo(owed.getOrDefault(new Place(key, entry.sequence()), Set.of())));
        });
    return runs;
  }

  /**
   * One or more of the runs, in a transaction that this begins. What may be damaged is empty, and
   * is left to a read of its own.
   */
  static List<Optional<List<Entry>>> readFirstOf(Connection connection, List<String> keys) {
    try {
      Sql.execute(connection, "BEGIN");
      Map<String, Long> lengths = Tables.lengths(connection, keys);
      int count = 0;
      for (long total = 0; count < keys.size() && total < ENTRIES_AT_ONCE; count++) {
        total += lengths.getOrDefault(keys.get(count), 0L);
      }
      Map<String, List<Entry>> found = read(connection, keys.subList(0, count));
      return keys.subList(0, count).stream()
          .map(
              key ->
                  Optional.ofNullable(found.get(key))
                      .filter(entries -> isWhole(entries, lengths.getOrDefault(key, 0L))))
          .toList();
    } catch (SQLException e) {
      return Collections.nCopies(keys.size(), Optional.empty());
    }
  }

  static boolean isWhole(List<Entry> entries, long length) {
    return entries.size() == length
        && IntStream.range(0, entries.size()).allMatch(i -> entries.get(i).sequence() == i + 1L);
  }

  /** What the run has taken from limits. What a damaged row took is unknown, and so stays taken. */
  static List<Reservation> reservations(Connection connection, String key) throws SQLException {
    return read(connection, List.of(key)).getOrDefault(key, List.of()).stream()
        .flatMap(entry -> entry.reservations().stream())
        .toList();
  }

  /** Adds entries to the runs with these keys. */
  static void insert(DuckDBConnection connection, Map<String, List<Entry>> runs)
      throws SQLException {
    boolean anyOwed = false;
    try (BatchRows rows = new BatchRows(connection)) {
      for (Map.Entry<String, List<Entry>> run : runs.entrySet()) {
        for (Entry entry : run.getValue()) {
          rows.add(run.getKey(), entry);
          anyOwed |= !entry.owedTo().isEmpty();
        }
      }
      rows.flush();
    }
    if (anyOwed) {
      insertDeliveries(connection, runs);
    }
  }

  private static void insertDeliveries(DuckDBConnection connection, Map<String, List<Entry>> runs)
      throws SQLException {
    try (DuckDBAppender rows = connection.createAppender("writ_deliveries")) {
      for (Map.Entry<String, List<Entry>> run : runs.entrySet()) {
        for (Entry entry : run.getValue()) {
          for (String subscriber : entry.owedTo()) {
            rows.beginRow().append(run.getKey()).append(entry.sequence()).append(subscriber);
            rows.appendEpochMicros(Sql.micros(entry.time())).endRow();
          }
        }
      }
      rows.flush(); // Closing would flush too, but hide a failure.
    }
  }

  static void replace(DuckDBConnection connection, String key, List<Entry> entries)
      throws SQLException {
    for (String table : List.of("writ_batches", "writ_deliveries")) {
      Sql.update(connection, "DELETE FROM " + table + " WHERE run = ?", List.of(key));
    }
    insert(connection, Map.of(key, entries));
  }
}
