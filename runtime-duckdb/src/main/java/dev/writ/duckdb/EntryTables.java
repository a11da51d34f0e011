package dev.writ.duckdb;

import dev.writ.spi.Entry;
import dev.writ.spi.Reservation;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
      """
      SELECT sequence, epoch_ms(time), type, step, body, run
      FROM writ_entries WHERE run IN (%s) ORDER BY sequence""";

  /** One query serves both tables, since most runs have no row in either. */
  private static final String ATTACHED_TO_RUNS =
      """
      SELECT sequence, name, key, epoch_ms(time), amount, run FROM writ_reservations WHERE run IN (%1$s)
      UNION ALL SELECT sequence, subscriber, NULL, NULL, NULL, run FROM writ_deliveries WHERE run IN (%1$s)""";

  /** Which entry a row of either query belongs to. */
  private record Place(String run, long sequence) {
    static Place of(ResultSet row) throws SQLException {
      return new Place(row.getString(6), row.getLong(1));
    }
  }

  private EntryTables() {}

  /** The entries of the runs with these keys. A run that has none is absent. */
  static Map<String, List<Entry>> read(Connection connection, List<String> keys)
      throws SQLException {
    String marks = Sql.repeat("?", keys.size());
    Map<Place, List<Reservation>> reserved = new HashMap<>();
    Map<Place, Set<String>> owed = new HashMap<>();
    Sql.query(
        connection,
        ATTACHED_TO_RUNS.formatted(marks),
        Stream.concat(keys.stream(), keys.stream()).toList(),
        row ->
            row.getString(3) == null
                ? owed.computeIfAbsent(Place.of(row), unused -> new HashSet<>())
                    .add(row.getString(2))
                : reserved
                    .computeIfAbsent(Place.of(row), unused -> new ArrayList<>())
                    .add(reservation(row)));
    Map<String, List<Entry>> runs = new HashMap<>();
    Sql.query(
        connection,
        ENTRIES_OF_RUNS.formatted(marks),
        keys,
        row -> {
          Place place = Place.of(row);
          Entry entry =
              Entry.of(
                      place.sequence(),
                      Sql.time(row, 2),
                      row.getString(3),
                      row.getString(4),
                      row.getString(5))
                  .reservations(reserved.getOrDefault(place, List.of()))
                  .owedTo(owed.getOrDefault(place, Set.of()));
          return runs.computeIfAbsent(place.run(), unused -> new ArrayList<>()).add(entry);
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

  static List<Reservation> reservations(Connection connection, String key) throws SQLException {
    return Sql.query(
        connection,
        "SELECT sequence, name, key, epoch_ms(time), amount FROM writ_reservations WHERE run = ?",
        List.of(key),
        EntryTables::reservation);
  }

  private static Reservation reservation(ResultSet row) throws SQLException {
    return new Reservation(
        row.getString(2), row.getString(3), Sql.time(row, 4), new BigDecimal(row.getString(5)));
  }

  /** Adds entries to the runs with these keys. */
  static void insert(DuckDBConnection connection, Map<String, List<Entry>> runs)
      throws SQLException {
    try (DuckDBAppender entries = connection.createAppender("writ_entries");
        DuckDBAppender reservations = connection.createAppender("writ_reservations");
        DuckDBAppender deliveries = connection.createAppender("writ_deliveries")) {
      for (Map.Entry<String, List<Entry>> run : runs.entrySet()) {
        for (Entry entry : run.getValue()) {
          entries.beginRow().append(run.getKey()).append(entry.sequence());
          entries.appendEpochMicros(Sql.micros(entry.time()));
          entries.append(entry.type()).append(entry.step()).append(entry.body()).endRow();
          for (Reservation taken : entry.reservations()) {
            reservations.beginRow().append(run.getKey()).append(entry.sequence());
            reservations.append(taken.limit()).append(taken.key());
            reservations.appendEpochMicros(Sql.micros(taken.time()));
            reservations.append(taken.amount().toString()).endRow();
          }
          for (String subscriber : entry.owedTo()) {
            deliveries
                .beginRow()
                .append(run.getKey())
                .append(entry.sequence())
                .append(subscriber)
                .appendEpochMicros(Sql.micros(entry.time()))
                .endRow();
          }
        }
      }
      // Closing would flush too, but hide a failure.
      entries.flush();
      reservations.flush();
      deliveries.flush();
    }
  }

  static void replace(DuckDBConnection connection, String key, List<Entry> entries)
      throws SQLException {
    for (String table : List.of("writ_entries", "writ_reservations", "writ_deliveries")) {
      Sql.update(connection, "DELETE FROM " + table + " WHERE run = ?", List.of(key));
    }
    insert(connection, Map.of(key, entries));
  }
}
