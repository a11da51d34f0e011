package dev.writ.postgres;

import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.spi.IndexRow;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * A query as a statement on the summaries of runs.
 *
 * <p>Counting rows takes time for each of them, and an inbox always shows its count. So triggers
 * keep tallies in {@code writ_waiting}: how many runs with an open wait share a tenant, a flow, a
 * status, kinds of wait and roles. A count that asks about nothing else adds those up.
 */
final class RunSearch {
  private final RunQuery query;
  private final List<String> conditions = new ArrayList<>();
  private final List<Object> values = new ArrayList<>();
  private final boolean isTallied;

  RunSearch(RunQuery query) {
    this.query = query;
    and(
        "status IN (" + marks(query.statuses()) + ")",
        query.statuses().stream().map(RunStatus::toString).toArray());
    query.tenant().ifPresent(tenant -> and("tenant = ?", tenant.name()));
    query.flow().ifPresent(flow -> and("flow = ?", flow));
    query.exceptFlows().forEach(flow -> and("flow <> ?", flow));
    List<List<String>> terms = IndexRow.termsOf(query);
    // The driver sends ??| as the operator ?|, which asks for any of the terms.
    terms.forEach(any -> and("terms ??| ARRAY[" + marks(any) + "]::text[]", any.toArray()));
    int sharedWithTallies = conditions.size();
    addWhatOnlyRunsHave();
    this.isTallied =
        !query.waitingFor().isEmpty()
            && terms.size() == (query.role().isPresent() ? 2 : 1)
            && conditions.size() == sharedWithTallies;
  }

  private void addWhatOnlyRunsHave() {
    query.startedSince().ifPresent(time -> and("started >= ?", time));
    query.startedBefore().ifPresent(time -> and("started < ?", time));
    query.dueBy().ifPresent(time -> and("wake <= ?", time.toEpochMilli()));
    query.heldIn().ifPresent(store -> and("generation < ?", store));
    if (!query.idStartsWith().isEmpty()) {
      // Ids are printable ASCII in the order of their bytes. PostgreSQL takes no NUL in a text.
      String start = query.idStartsWith().replace('\0', ' ');
      and("id >= ? AND id < ?", start, start + "~");
    }
    if (query.isUnindexed()) {
      and("terms IS NULL");
    }
    if (query.after().isPresent()) {
      RunSummary last = query.after().get();
      Instant time = query.afterTime().orElseThrow();
      Object place = isByStart() ? time : time.toEpochMilli();
      and(
          isByStart()
              ? "started <= ? AND (started < ? OR (tenant, id) > (?, ?))"
              : "waiting_since >= ? AND (waiting_since > ? OR (tenant, id) > (?, ?))",
          place,
          place,
          last.tenant().name(),
          last.id().value());
    }
  }

  List<RunSummary> find(Sql sql, Sql.Row<RunSummary> reader) throws SQLException {
    String order = isByStart() ? "started DESC" : "waiting_since";
    String select = "SELECT *" + fromRuns() + " ORDER BY " + order + ", tenant, id LIMIT ?";
    return sql.within(Sql.BULK)
        .query(select, reader, Stream.concat(values.stream(), Stream.of(query.limit())).toArray());
  }

  long count(Sql sql) throws SQLException {
    String select =
        isTallied
            ? "SELECT coalesce(sum(runs), 0) FROM writ_waiting" + where()
            : "SELECT count(*)" + fromRuns();
    return sql.within(Sql.BULK).query(select, row -> row.getLong(1), values.toArray()).get(0);
  }

  /** The test of {@code waiting_since} lets the partial indexes serve. */
  private String fromRuns() {
    return " FROM writ_runs"
        + where()
        + " AND NOT purged"
        + (isByStart() ? "" : " AND waiting_since IS NOT NULL");
  }

  private String where() {
    return " WHERE " + String.join(" AND ", conditions);
  }

  private boolean isByStart() {
    return query.waitingFor().isEmpty();
  }

  private void and(String condition, Object... parameters) {
    conditions.add(condition);
    values.addAll(List.of(parameters));
  }

  private static String marks(Collection<?> values) {
    return String.join(", ", Collections.nCopies(values.size(), "?"));
  }
}
