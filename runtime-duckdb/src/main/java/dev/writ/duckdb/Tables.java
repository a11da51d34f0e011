package dev.writ.duckdb;

import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Keyring;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * The journal's statements. The caller owns the transaction, except where one is said to commit.
 */
final class Tables {
  static final String ENTRIES_OF_RUN =
      """
      SELECT sequence, epoch_ms(time), type, step, body
      FROM writ_entries WHERE run = ? ORDER BY sequence""";

  private static final String SUMMARIES =
      "SELECT tenant, id, flow, status, epoch_ms(started), epoch_ms(updated) FROM writ_runs";

  private static final int RUNS_PER_UPDATE = 256;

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

  /** A run with entries and no row is in it too, so that reading it reports the damage. */
  static Census census(Connection connection) throws SQLException {
    String count = "SELECT count(*) FROM writ_runs";
    Census census =
        new Census(Sql.query(connection, count, List.of(), row -> row.getLong(1)).get(0));
    String keys = "SELECT run FROM writ_runs UNION SELECT run FROM writ_entries WHERE sequence = 1";
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(keys)) {
      while (rows.next()) {
        census.add(rows.getString(1));
      }
    }
    return census;
  }

  /** The number of the last record of the commit log that the tables have. */
  static long drained(Connection connection) throws SQLException {
    String sql = "SELECT coalesce(max(record), 0) FROM writ_drained";
    return Sql.query(connection, sql, List.of(), row -> row.getLong(1)).get(0);
  }

  /** Commits a batch. Of one that the tables have already it commits the number, for the sync. */
  static void store(DuckDBConnection connection, Batch batch) throws SQLException {
    long drained = drained(connection);
    List<Append> appends = drained < batch.number() ? batch.appends() : List.of();
    Sql.execute(connection, "BEGIN");
    insertEntries(connection, appends);
    insertRuns(connection, appends.stream().filter(append -> append.first() == 1).toList());
    List<Append> extended = appends.stream().filter(append -> append.first() > 1).toList();
    for (int from = 0; from < extended.size(); from += RUNS_PER_UPDATE) {
      updateRuns(
          connection, extended.subList(from, Math.min(from + RUNS_PER_UPDATE, extended.size())));
    }
    Sql.execute(connection, "DELETE FROM writ_drained");
    Sql.update(
        connection,
        "INSERT INTO writ_drained VALUES (?)",
        List.of(Math.max(drained, batch.number())));
    Sql.execute(connection, "COMMIT");
  }

  static List<Entry> entries(Connection connection, String key) throws SQLException {
    return Sql.query(
        connection,
        ENTRIES_OF_RUN,
        List.of(key),
        row ->
            Entry.of(
                row.getLong(1),
                time(row, 2),
                row.getString(3),
                row.getString(4),
                row.getString(5)));
  }

  static List<RunSummary> find(Connection connection, RunQuery query) throws SQLException {
    List<Object> values = new ArrayList<>();
    StringBuilder sql = new StringBuilder(SUMMARIES);
    sql.append(" WHERE NOT purged AND status IN (")
        .append(Sql.repeat("?", query.statuses().size()))
        .append(")");
    query.statuses().forEach(status -> values.add(status.toString()));
    if (query.tenant().isPresent()) {
      sql.append(" AND tenant = ?");
      values.add(query.tenant().get().name());
    }
    if (query.flow().isPresent()) {
      sql.append(" AND flow = ?");
      values.add(query.flow().get());
    }
    if (query.startedSince().isPresent()) {
      sql.append(" AND started >= make_timestamp(?::BIGINT)");
      values.add(micros(query.startedSince().get()));
    }
    if (query.startedBefore().isPresent()) {
      sql.append(" AND started < make_timestamp(?::BIGINT)");
      values.add(micros(query.startedBefore().get()));
    }
    if (query.after().isPresent()) {
      RunSummary last = query.after().get();
      sql.append(" AND (-epoch_ms(started), tenant, id) > (?::BIGINT, ?::VARCHAR, ?::VARCHAR)");
      values.addAll(
          List.of(-last.started().toEpochMilli(), last.tenant().name(), last.id().value()));
    }
    sql.append(" ORDER BY started DESC, tenant, id LIMIT ?");
    values.add(query.limit());
    return Sql.query(connection, sql.toString(), values, Tables::summary);
  }

  private static void insertEntries(DuckDBConnection connection, List<Append> appends)
      throws SQLException {
    try (DuckDBAppender rows = connection.createAppender("writ_entries")) {
      for (Append append : appends) {
        addEntries(rows, append.key(), append.entries());
      }
      rows.flush(); // Closing would flush too, but hide a failure.
    }
  }

  private static void addEntries(DuckDBAppender rows, String key, List<Entry> entries)
      throws SQLException {
    for (Entry entry : entries) {
      rows.beginRow().append(key).append(entry.sequence());
      rows.appendEpochMicros(micros(entry.time()));
      rows.append(entry.type()).append(entry.step()).append(entry.body()).endRow();
    }
  }

  static void replaceEntries(
      DuckDBConnection connection, String key, List<Entry> entries, boolean purged)
      throws SQLException {
    Sql.update(connection, "DELETE FROM writ_entries WHERE run = ?", List.of(key));
    try (DuckDBAppender rows = connection.createAppender("writ_entries")) {
      addEntries(rows, key, entries);
      rows.flush();
    }
    if (purged) {
      Sql.update(
          connection,
          "UPDATE writ_runs SET purged = true, entries = 1 WHERE run = ?",
          List.of(key));
    }
  }

  /** The next runs, purged ones too, in the order of their keys. */
  static List<RunSummary> runsAfter(Connection connection, String key) throws SQLException {
    return Sql.query(
        connection,
        SUMMARIES + " WHERE run > ? ORDER BY run LIMIT 10000",
        List.of(key),
        Tables::summary);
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

  private static void insertRuns(DuckDBConnection connection, List<Append> appends)
      throws SQLException {
    try (DuckDBAppender rows = connection.createAppender("writ_runs")) {
      for (Append append : appends) {
        RunSummary run = append.run();
        rows.beginRow().append(append.key()).append(run.tenant().name()).append(run.id().value());
        rows.append(run.flow()).append(run.status().toString());
        rows.appendEpochMicros(micros(run.started())).appendEpochMicros(micros(run.updated()));
        rows.append(append.last()).append(false).endRow();
      }
      rows.flush();
    }
  }

  private static void updateRuns(Connection connection, List<Append> appends) throws SQLException {
    List<Object> values = new ArrayList<>();
    for (Append append : appends) {
      RunSummary run = append.run();
      values.addAll(List.of(append.key(), run.flow(), run.status().toString()));
      values.addAll(List.of(micros(run.started()), micros(run.updated())));
      values.addAll(List.of(append.first() - 1, append.last()));
    }
    appends.forEach(append -> values.add(append.key()));
    // The join alone, like an upsert, would scan the table. The IN list reaches the index.
    String sql =
        """
        UPDATE writ_runs
        SET flow = v.flow, status = v.status, entries = v.entries,
          started = make_timestamp(v.started), updated = make_timestamp(v.updated)
        FROM (VALUES %s) v (run, flow, status, started, updated, earlier, entries)
        WHERE writ_runs.run = v.run AND writ_runs.entries = v.earlier AND writ_runs.run IN (%s)"""
            .formatted(
                Sql.repeat("(?, ?, ?, ?, ?, ?, ?)", appends.size()),
                Sql.repeat("?", appends.size()));
    if (Sql.update(connection, sql, values) != appends.size()) {
      throw new SQLException("Data Corruption Error: the commit log does not follow on from it");
    }
  }

  static Optional<RunStatus> status(String name) {
    return Stream.of(RunStatus.values()).filter(status -> status.toString().equals(name)).findAny();
  }

  private static RunSummary summary(ResultSet row) throws SQLException {
    RunStatus status =
        status(row.getString(4))
            .orElseThrow(
                () -> new SQLException("Data Corruption Error: a run has an unknown status"));
    return RunSummary.of(
        Tenant.of(row.getString(1)),
        RunId.of(row.getString(2)),
        row.getString(3),
        status,
        time(row, 5),
        time(row, 6));
  }

  /** Times cross JDBC as numbers, out of reach of the JVM's time zone. */
  private static long micros(Instant time) {
    return Math.multiplyExact(time.toEpochMilli(), 1000);
  }

  private static Instant time(ResultSet row, int column) throws SQLException {
    return Instant.ofEpochMilli(row.getLong(column));
  }
}
