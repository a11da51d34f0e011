package dev.writ.duckdb;

import dev.writ.spi.Entry;
import dev.writ.spi.Reservation;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * The statements on entries, with their reservations and deliveries. The caller owns the
 * transaction.
 */
final class EntryTables {
  static final String ENTRIES_OF_RUN =
      """
      SELECT sequence, epoch_ms(time), type, step, body
      FROM writ_entries WHERE run = ? ORDER BY sequence""";

  /** One query serves both tables, since most runs have no row in either. */
  private static final String ATTACHED_TO_RUN =
      """
      SELECT sequence, name, key, epoch_ms(time), amount FROM writ_reservations WHERE run = ?
      UNION ALL SELECT sequence, subscriber, NULL, NULL, NULL FROM writ_deliveries WHERE run = ?""";

  private EntryTables() {}

  static List<Entry> read(Connection connection, String key) throws SQLException {
    Map<Long, List<Reservation>> reserved = new HashMap<>();
    Map<Long, Set<String>> owed = new HashMap<>();
    Sql.query(
        connection,
        ATTACHED_TO_RUN,
        List.of(key, key),
        row ->
            row.getString(3) == null
                ? owed.computeIfAbsent(row.getLong(1), unused -> new HashSet<>())
                    .add(row.getString(2))
                : reserved
                    .computeIfAbsent(row.getLong(1), unused -> new ArrayList<>())
                    .add(reservation(row)));
    return Sql.query(
        connection,
        ENTRIES_OF_RUN,
        List.of(key),
        row -> {
          long sequence = row.getLong(1);
          return Entry.of(
                  sequence, Sql.time(row, 2), row.getString(3), row.getString(4), row.getString(5))
              .reservations(reserved.getOrDefault(sequence, List.of()))
              .owedTo(owed.getOrDefault(sequence, Set.of()));
        });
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
