package dev.writ.duckdb;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Keyring;
import dev.writ.spi.StoreStatus;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.duckdb.DuckDBConnection;

/**
 * The journal's statements, but for those of {@link RunTable}, {@link EntryTables} and {@link
 * SumTable}. The caller owns the transaction, except where one is said to commit.
 */
final class Tables {
  private Tables() {}

  /** Neither a tenant nor an id can hold a slash. */
  static String key(Tenant tenant, RunId run) {
    return tenant.name() + "/" + run.value();
  }

  /** What a write must know of a run. */
  record Head(long entries, boolean purged) {
    static final Head NONE = new Head(0, false);
  }

  static Head head(Connection connection, String key) throws SQLException {
    List<Head> found =
        Sql.query(
            connection,
            "SELECT entries, purged FROM writ_runs WHERE run = ?",
            List.of(key),
            row -> new Head(row.getLong(1), row.getBoolean(2)));
    return found.isEmpty() ? Head.NONE : found.get(0);
  }

  /** How many entries each of these runs has. One that does not exist is absent. */
  static Map<String, Long> lengths(Connection connection, List<String> keys) throws SQLException {
    return Sql.query(
            connection,
            "SELECT run, entries FROM writ_runs WHERE run IN ("
                + Sql.repeat("?", keys.size())
                + ")",
            keys,
            row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** A run with entries and no row is in it too, so that reading it reports the damage. */
  static RunBloomFilter bloomFilter(Connection connection) throws SQLException {
    String count = "SELECT count(*) FROM writ_runs";
    RunBloomFilter filter =
        new RunBloomFilter(Sql.query(connection, count, List.of(), row -> row.getLong(1)).get(0));
    String keys = "SELECT run FROM writ_runs UNION SELECT run FROM writ_batches WHERE first = 1";
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(keys)) {
      while (rows.next()) {
        filter.add(rows.getString(1));
      }
    }
    return filter;
  }

  /** The number of the last record of the commit log that the tables have. */
  static long drained(Connection connection) throws SQLException {
    String sql = "SELECT coalesce(max(record), 0) FROM writ_drained";
    return Sql.query(connection, sql, List.of(), row -> row.getLong(1)).get(0);
  }

  /** Commits a batch. Of one that the tables have already it commits the number, for the sync. */
  static void store(DuckDBConnection connection, Batch batch) throws SQLException {
    Sql.execute(connection, "BEGIN");
    if (advance(connection, batch.number())) {
      List<Append> appends = batch.appends();
      Map<String, List<Entry>> entries = new LinkedHashMap<>();
      appends.forEach(append -> entries.put(append.key(), append.entries()));
      EntryTables.insert(connection, entries);
      RunTable.store(connection, appends);
      if (!batch.sums().isEmpty()) {
        SumTable.store(connection, batch.sums());
      }
    }
    Sql.execute(connection, "COMMIT");
  }

  /** Raises the number of the last record, and returns whether it was lower. It always writes. */
  private static boolean advance(Connection connection, long number) throws SQLException {
    String raise = "UPDATE writ_drained SET record = ? WHERE record < ?";
    if (Sql.update(connection, raise, List.of(number, number)) > 0) {
      return true;
    }
    long drained = drained(connection);
    Sql.execute(connection, "DELETE FROM writ_drained");
    Sql.update(
        connection, "INSERT INTO writ_drained VALUES (?)", List.of(Math.max(drained, number)));
    return drained < number;
  }

  static Optional<Keyring> keyring(Connection connection) throws SQLException {
    return Sql.query(
            connection,
            "SELECT mark, keys FROM writ_keyring",
            List.of(),
            row -> new Keyring(row.getString(1), row.getString(2)))
        .stream()
        .findFirst();
  }

  static void setKeyring(Connection connection, Keyring keyring) throws SQLException {
    Sql.execute(connection, "DELETE FROM writ_keyring");
    Sql.update(
        connection,
        "INSERT INTO writ_keyring VALUES (?, ?)",
        List.of(keyring.mark(), keyring.keys()));
  }

  static StoreStatus status(Connection connection) throws SQLException {
    return Sql.query(
            connection,
            "SELECT generation, phase, move FROM writ_status",
            List.of(),
            row ->
                new StoreStatus(
                    row.getLong(1),
                    StoreStatus.Phase.of(row.getString(2))
                        .orElseThrow(
                            () -> new SQLException("Data Corruption Error: its phase is unknown")),
                    row.getString(3)))
        .stream()
        .findFirst()
        .orElse(StoreStatus.ORIGINAL);
  }

  /** Commits the status. */
  static void setStatus(Connection connection, StoreStatus status) throws SQLException {
    Sql.execute(connection, "BEGIN; DELETE FROM writ_status");
    Sql.update(
        connection,
        "INSERT INTO writ_status VALUES (?, ?, ?)",
        List.of(status.generation(), status.phase().code(), status.move()));
    Sql.execute(connection, "COMMIT");
  }
}
