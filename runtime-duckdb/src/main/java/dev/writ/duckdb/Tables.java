package dev.writ.duckdb;

import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** The journal's statements. The caller owns the transaction. */
final class Tables {
  static final String ENTRIES_OF_RUN =
      """
      SELECT sequence, epoch_ms(time), type, step, body
      FROM writ_entries WHERE run = ? ORDER BY sequence""";

  private Tables() {}

  /** Neither a tenant nor an id can hold a slash. */
  static String key(Tenant tenant, RunId run) {
    return tenant.name() + "/" + run.value();
  }

  /** How many entries are recorded for each of these runs that exists. */
  static Map<String, Long> counts(Connection connection, List<String> keys) throws SQLException {
    String sql =
        "SELECT run, entries FROM writ_runs WHERE run IN (%s)"
            .formatted(Sql.repeat("?", keys.size()));
    return Sql.query(connection, sql, keys, row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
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
    StringBuilder sql =
        new StringBuilder(
            "SELECT tenant, id, flow, status, epoch_ms(started), epoch_ms(updated) FROM writ_runs");
    sql.append(" WHERE status IN (").append(Sql.repeat("?", query.statuses().size())).append(")");
    query.statuses().forEach(status -> values.add(status.toString()));
    if (query.tenant().isPresent()) {
      sql.append(" AND tenant = ?");
      values.add(query.tenant().get().name());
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

  static void insertEntries(DuckDBConnection connection, List<Append> appends) throws SQLException {
    try (DuckDBAppender rows = connection.createAppender("writ_entries")) {
      for (Append append : appends) {
        for (Entry entry : append.entries()) {
          rows.beginRow().append(append.key()).append(entry.sequence());
          rows.appendEpochMicros(micros(entry.time()));
          rows.append(entry.type()).append(entry.step()).append(entry.body()).endRow();
        }
      }
      rows.flush(); // Closing would flush too, but hide a failure.
    }
  }

  static void insertRuns(DuckDBConnection connection, List<Append> appends) throws SQLException {
    try (DuckDBAppender rows = connection.createAppender("writ_runs")) {
      for (Append append : appends) {
        RunSummary run = append.run();
        rows.beginRow().append(append.key()).append(run.tenant().name()).append(run.id().value());
        rows.append(run.flow()).append(run.status().toString());
        rows.appendEpochMicros(micros(run.started())).appendEpochMicros(micros(run.updated()));
        rows.append(append.last()).endRow();
      }
      rows.flush();
    }
  }

  static void updateRuns(Connection connection, List<Append> appends) throws SQLException {
    List<Object> values = new ArrayList<>();
    for (Append append : appends) {
      RunSummary run = append.run();
      values.addAll(List.of(append.key(), run.flow(), run.status().toString()));
      values.addAll(List.of(micros(run.started()), micros(run.updated()), append.last()));
    }
    appends.forEach(append -> values.add(append.key()));
    // The join alone, like an upsert, would scan the table. The IN list reaches the index.
    String sql =
        """
        UPDATE writ_runs
        SET flow = v.flow, status = v.status, entries = v.entries,
          started = make_timestamp(v.started), updated = make_timestamp(v.updated)
        FROM (VALUES %s) v (run, flow, status, started, updated, entries)
        WHERE writ_runs.run = v.run AND writ_runs.run IN (%s)"""
            .formatted(
                Sql.repeat("(?, ?, ?, ?, ?, ?)", appends.size()), Sql.repeat("?", appends.size()));
    Sql.update(connection, sql, values);
  }

  private static RunSummary summary(ResultSet row) throws SQLException {
    String name = row.getString(4);
    // The query matched this name, so there is such a status.
    RunStatus status =
        Stream.of(RunStatus.values())
            .filter(s -> s.toString().equals(name))
            .findAny()
            .orElseThrow();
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
