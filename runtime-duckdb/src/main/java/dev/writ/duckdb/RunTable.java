package dev.writ.duckdb;

import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.IndexRow;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** The statements on the summaries of runs. The caller ends the transaction. */
final class RunTable {
  private static final String SUMMARIES =
      """
      SELECT tenant, id, flow, status, epoch_ms(started), epoch_ms(updated), wake, waiting_since, generation, details, terms
      FROM writ_runs""";

  /** The join alone, like an upsert, would scan the table. The IN list reaches the index. */
  private static final String UPDATE =
      """
      UPDATE writ_runs
      SET %s wake = v.wake, waiting_since = v.waiting_since, generation = v.generation,
        details = v.details, terms = v.terms
      FROM (VALUES %s)
        v (run, earlier, entries, flow, status, started, updated, wake, waiting_since, generation, details, terms)
      WHERE writ_runs.run = v.run AND writ_runs.entries = v.earlier AND NOT purged AND writ_runs.run IN (%s)""";

  private static final String SET_SUMMARY =
      """
      flow = v.flow, status = v.status, entries = v.entries,
      started = make_timestamp(v.started), updated = make_timestamp(v.updated),""";

  private static final int RUNS_PER_UPDATE = 256;

  /** A summary to be stored, if its run has the earlier number of entries. */
  private record Update(RunSummary run, @Nullable IndexRow index, long earlier, long entries) {}

  private RunTable() {}

  /**
   * Sorting whole rows is slow, so this first finds the time at which the page ends, and sorts only
   * the rows up to it. A rare term leaves few rows anyway, and is not worth a second scan.
   */
  static List<RunSummary> find(Connection connection, RunQuery query) throws SQLException {
    List<Object> values = new ArrayList<>();
    String where = where(query, values);
    boolean byStart = query.waitingFor().isEmpty();
    if (IndexRow.termsOf(query).stream().flatMap(List::stream).noneMatch(IndexRow::isRare)) {
      Sql.execute(connection, "BEGIN"); // One snapshot for both statements.
      String last = byStart ? "epoch_us(max(started, %s)[-1])" : "min(waiting_since, %s)[-1]";
      String sql = "SELECT " + last.formatted(query.limit()) + " FROM writ_runs" + where;
      Optional<Object> end =
          Sql.query(connection, sql, values, row -> Optional.ofNullable(row.getObject(1))).get(0);
      if (end.isEmpty()) {
        return List.of();
      }
      where += byStart ? " AND started >= make_timestamp(?::BIGINT)" : " AND waiting_since <= ?";
      values.add(end.get());
    }
    String order = byStart ? "started DESC" : "waiting_since";
    String sql = SUMMARIES + where + " ORDER BY " + order + ", tenant, id LIMIT " + query.limit();
    return Sql.query(connection, sql, values, RunTable::summary);
  }

  static long count(Connection connection, RunQuery query) throws SQLException {
    List<Object> values = new ArrayList<>();
    String sql = "SELECT count(*) FROM writ_runs" + where(query, values);
    return Sql.query(connection, sql, values, row -> row.getLong(1)).get(0);
  }

  /** The query's conditions. It adds their parameters to the values. */
  private static String where(RunQuery query, List<Object> values) {
    StringBuilder sql = new StringBuilder(" WHERE NOT purged");
    BiConsumer<String, List<?>> and =
        (condition, bound) -> {
          sql.append(" AND (").append(condition).append(")");
          values.addAll(bound);
        };
    and.accept(
        "status IN (" + Sql.repeat("?", query.statuses().size()) + ")",
        query.statuses().stream().map(RunStatus::toString).toList());
    query.tenant().ifPresent(tenant -> and.accept("tenant = ?", List.of(tenant.name())));
    query.flow().ifPresent(flow -> and.accept("flow = ?", List.of(flow)));
    query
        .startedSince()
        .map(Sql::micros)
        .ifPresent(time -> and.accept("started >= make_timestamp(?::BIGINT)", List.of(time)));
    query
        .startedBefore()
        .map(Sql::micros)
        .ifPresent(time -> and.accept("started < make_timestamp(?::BIGINT)", List.of(time)));
    query.dueBy().ifPresent(time -> and.accept("wake <= ?", List.of(time.toEpochMilli())));
    query.heldIn().ifPresent(store -> and.accept("generation < ?", List.of(store)));
    query.exceptFlows().forEach(flow -> and.accept("flow <> ?", List.of(flow)));
    if (!query.idStartsWith().isEmpty()) {
      and.accept("starts_with(id, ?)", List.of(query.idStartsWith()));
    }
    if (query.isUnindexed()) {
      and.accept("terms IS NULL", List.of());
    }
    for (List<String> terms : IndexRow.termsOf(query)) {
      and.accept(
          terms.stream()
              .map(term -> "contains(" + IndexText.column(term) + ", ?)")
              .collect(Collectors.joining(" OR ")),
          terms.stream().map(IndexText::line).toList());
    }
    if (query.after().isPresent()) {
      RunSummary last = query.after().get();
      long time = query.afterTime().orElseThrow().toEpochMilli();
      boolean byStart = query.waitingFor().isEmpty();
      and.accept(
          "("
              + (byStart ? "-epoch_ms(started)" : "waiting_since")
              + ", tenant, id) > (?::BIGINT, ?::VARCHAR, ?::VARCHAR)",
          List.of(byStart ? -time : time, last.tenant().name(), last.id().value()));
    }
    return sql.toString();
  }

  /** The next runs, purged ones too, in the order of their keys. */
  static List<RunSummary> runsAfter(Connection connection, String key) throws SQLException {
    return Sql.query(
        connection,
        SUMMARIES + " WHERE run > ? ORDER BY run LIMIT 10000",
        List.of(key),
        RunTable::summary);
  }

  /** Stores the summaries of appends to different runs. */
  static void store(DuckDBConnection connection, List<Append> appends) throws SQLException {
    List<Update> extended = new ArrayList<>();
    try (DuckDBAppender rows = connection.createAppender("writ_runs")) {
      for (Append append : appends) {
        if (append.first() == 1) {
          insert(rows, append);
        } else {
          extended.add(new Update(append.run(), append.index(), append.first() - 1, append.last()));
        }
      }
      rows.flush(); // Closing would flush too, but hide a failure.
    }
    if (update(connection, SET_SUMMARY, extended) != extended.size()) {
      throw new SQLException("Data Corruption Error: the commit log does not follow on from it");
    }
  }

  private static void insert(DuckDBAppender rows, Append append) throws SQLException {
    RunSummary run = append.run();
    rows.beginRow().append(append.key()).append(run.tenant().name()).append(run.id().value());
    rows.append(run.flow()).append(run.status().toString());
    rows.appendEpochMicros(Sql.micros(run.started())).appendEpochMicros(Sql.micros(run.updated()));
    rows.append(append.last()).append(false);
    for (Object column : indexColumns(append.index())) {
      if (column instanceof Long time) {
        rows.append(time.longValue());
      } else if (column instanceof String text) {
        rows.append(text);
      } else {
        rows.appendNull();
      }
    }
    rows.endRow();
  }

  private static List<@Nullable Object> indexColumns(@Nullable IndexRow row) {
    if (row == null) {
      return Collections.nCopies(5, null);
    }
    IndexText text = IndexText.of(row);
    return Arrays.asList(
        row.wake(), row.waitingSince(), row.generation(), text.details(), text.terms());
  }

  static void reindex(Connection connection, Map<RunSummary, Long> runs) throws SQLException {
    update(
        connection,
        "",
        runs.entrySet().stream()
            .map(
                run ->
                    new Update(
                        run.getKey(),
                        run.getKey().index().map(IndexRow::of).orElse(null),
                        run.getValue(),
                        run.getValue()))
            .toList());
  }

  /** Sets the index and whatever else is given, and returns of how many runs. */
  private static int update(Connection connection, String alsoSet, List<Update> all)
      throws SQLException {
    int changed = 0;
    for (int from = 0; from < all.size(); from += RUNS_PER_UPDATE) {
      List<Update> some = all.subList(from, Math.min(from + RUNS_PER_UPDATE, all.size()));
      List<@Nullable Object> values = new ArrayList<>();
      List<String> keys = new ArrayList<>();
      for (Update update : some) {
        RunSummary run = update.run();
        String key = Tables.key(run.tenant(), run.id());
        keys.add(key);
        values.addAll(
            List.of(key, update.earlier(), update.entries(), run.flow(), run.status().toString()));
        values.addAll(List.of(Sql.micros(run.started()), Sql.micros(run.updated())));
        values.addAll(indexColumns(update.index()));
      }
      values.addAll(keys);
      String rows = Sql.repeat("(" + Sql.repeat("?", 12) + ")", some.size());
      changed +=
          Sql.update(
              connection, UPDATE.formatted(alsoSet, rows, Sql.repeat("?", keys.size())), values);
    }
    return changed;
  }

  static void markPurged(Connection connection, String key) throws SQLException {
    Sql.update(
        connection,
        """
        UPDATE writ_runs
        SET purged = true, entries = 1, wake = NULL, waiting_since = NULL, generation = NULL,
          details = NULL, terms = NULL
        WHERE run = ?""",
        List.of(key));
  }

  static Optional<RunStatus> status(String name) {
    return Stream.of(RunStatus.values()).filter(status -> status.toString().equals(name)).findAny();
  }

  private static RunSummary summary(ResultSet row) throws SQLException {
    RunStatus status =
        status(row.getString(4))
            .orElseThrow(
                () -> new SQLException("Data Corruption Error: a run has an unknown status"));
    RunSummary run =
        RunSummary.of(
            Tenant.of(row.getString(1)),
            RunId.of(row.getString(2)),
            row.getString(3),
            status,
            Sql.time(row, 5),
            Sql.time(row, 6));
    String terms = row.getString(11);
    return terms == null
        ? run
        : run.index(
            new IndexText(row.getString(10), terms)
                .toRow((Long) row.getObject(7), (Long) row.getObject(8), (Long) row.getObject(9))
                .toIndex(run.id()));
  }
}
