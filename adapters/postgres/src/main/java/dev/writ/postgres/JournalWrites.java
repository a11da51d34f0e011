package dev.writ.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.IndexRow;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The journal's writes. Each append is one statement, which changes the run's row only if that has
 * the expected count of entries, and the entries only if it changed the row.
 */
final class JournalWrites {
  static final String NOT_MOVED =
      "NOT EXISTS (SELECT FROM writ_status WHERE phase IN ('moving_out', 'moved'))";

  /** A condition that always holds, and has this statement wait only briefly for a locked row. */
  private static final String IMPATIENT =
      "(SELECT set_config('lock_timeout', '100ms', true)) IS NOT NULL";

  /**
   * Reading the keyring and the status locks their tables until the commit, and setting either
   * waits for that.
   */
  private static final String GIVEN =
      """
      WITH given AS (
        SELECT * FROM unnest(?::bigint[], ?::timestamptz[], ?::text[], ?::text[], ?::text[])
          AS given (sequence, time, type, step, body)),
      admitted AS (
        SELECT WHERE NOT EXISTS (SELECT FROM writ_keyring, given WHERE NOT starts_with(body, mark)) AND %s),
      """
          .formatted(NOT_MOVED);

  private static final String INSERT_ENTRIES =
      " INSERT INTO writ_entries SELECT run, given.*, 2 FROM fenced, given";

  /** The meters come last, so that they are locked for as short a time as can be. */
  private static final String INSERT_AND_RESERVE =
      ", written AS (%s RETURNING run) SELECT %s FROM written HAVING count(*) > 0"
          .formatted(INSERT_ENTRIES, MeterTables.RESERVE);

  private static final String CREATE =
      GIVEN
          + """
      fenced AS (
        INSERT INTO writ_runs (flow, status, started, updated, wake, waiting_since, generation, details, terms, entries, tenant, id)
        SELECT ?, ?, ?, ?, ?::bigint, ?::bigint, ?::bigint, ?, ?::jsonb, ?, ?, ? FROM admitted WHERE %s
        ON CONFLICT (tenant, id) DO NOTHING RETURNING run)"""
              .formatted(IMPATIENT);

  private static final String EXTEND =
      GIVEN
          + """
      fenced AS (
        UPDATE writ_runs SET flow = ?, status = ?, started = ?, updated = ?,
          wake = ?::bigint, waiting_since = ?::bigint, generation = ?::bigint, details = ?, terms = ?::jsonb, entries = ?
        FROM admitted WHERE tenant = ? AND id = ? AND entries = ? AND NOT purged AND %s RETURNING run)"""
              .formatted(IMPATIENT);

  /** Follows {@code fenced} if the entries have reservations or deliveries. */
  private static final String ATTACH =
      """
      , reserved AS (
        INSERT INTO writ_reservations SELECT run, r.*
        FROM fenced, unnest(?::bigint[], ?::text[], ?::text[], ?::timestamptz[], ?::numeric[]) AS r),
      owed AS (
        INSERT INTO writ_deliveries SELECT run, d.* FROM fenced, unnest(?::bigint[], ?::text[]) AS d)""";

  /** {@link #EXTEND} for several runs, where {@code n} ties each entry to its run. */
  private static final String EXTEND_MANY =
      """
      WITH given AS (
        SELECT * FROM unnest(?::bigint[], ?::timestamptz[], ?::text[], ?::text[], ?::text[], ?::bigint[])
          AS given (sequence, time, type, step, body, n)),
      fenced AS (
        UPDATE writ_runs r
        SET flow = v.flow, status = v.status, started = v.started, updated = v.updated, entries = v.entries,
          wake = v.wake, waiting_since = v.waiting_since, generation = v.generation, details = v.details, terms = v.terms
        FROM unnest(?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::text[], ?::jsonb[],
            ?::text[], ?::text[], ?::timestamptz[], ?::timestamptz[], ?::bigint[], ?::bigint[])
          WITH ORDINALITY AS v (tenant, id, wake, waiting_since, generation, details, terms,
            flow, status, started, updated, earlier, entries, n)
        WHERE r.tenant = v.tenant AND r.id = v.id AND r.entries = v.earlier AND NOT r.purged
          AND n NOT IN (SELECT n FROM writ_keyring, given WHERE NOT starts_with(body, mark))
          AND %s AND %s
        RETURNING run, n),
      written AS (
        INSERT INTO writ_entries SELECT run, sequence, time, type, step, body, 2 FROM fenced JOIN given USING (n))"""
          .formatted(NOT_MOVED, IMPATIENT);

  /** Follows {@link #EXTEND_MANY} if some of the entries have deliveries. */
  private static final String OWE_MANY =
      """
      , owed AS (
        INSERT INTO writ_deliveries SELECT run, sequence, subscriber
        FROM fenced JOIN unnest(?::bigint[], ?::bigint[], ?::text[]) AS d (n, sequence, subscriber) USING (n))""";

  private static final String REINDEX =
      """
      UPDATE writ_runs r SET wake = v.wake, waiting_since = v.waiting_since, generation = v.generation, details = v.details, terms = v.terms
      FROM unnest(?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::text[], ?::jsonb[], ?::bigint[])
        AS v (tenant, id, wake, waiting_since, generation, details, terms, entries)
      WHERE r.tenant = v.tenant AND r.id = v.id AND r.entries = v.entries AND NOT r.purged""";

  private static final String REPLACE =
      GIVEN
          + """
      fenced AS (
        UPDATE writ_runs SET entries = ? %s
        FROM admitted WHERE tenant = ? AND id = ? AND entries = ? RETURNING run, entries),
      surplus AS (
        DELETE FROM writ_entries e USING fenced WHERE e.run = fenced.run AND e.sequence > fenced.entries)"""
          + INSERT_ENTRIES
          + " "
          + """
      ON CONFLICT (run, sequence) DO UPDATE
        SET time = excluded.time, type = excluded.type, step = excluded.step, body = excluded.body,
          format = excluded.format""";

  private static final String SET_PURGED =
      ", purged = true, wake = NULL, waiting_since = NULL, generation = NULL, details = NULL, terms = NULL";

  private static final String RUN =
      "WITH fenced AS (SELECT run FROM writ_runs WHERE tenant = ? AND id = ?)";

  private static final List<Function<IndexRow, @Nullable Object>> INDEX_COLUMNS =
      List.of(
          IndexRow::wake,
          IndexRow::waitingSince,
          IndexRow::generation,
          IndexRow::details,
          IndexRow::terms);

  private JournalWrites() {}

  /** Returns whether it was written. */
  static boolean append(Sql sql, RunSummary run, List<Entry> entries, List<Meter.Bound> bounds)
      throws SQLException {
    long first = entries.get(0).sequence();
    List<@Nullable Object> values = columns(entries);
    values.addAll(List.of(run.flow(), run.status().toString(), run.started(), run.updated()));
    Optional<IndexRow> index = run.index().map(IndexRow::of);
    INDEX_COLUMNS.forEach(field -> values.add(index.map(field).orElse(null)));
    values.addAll(List.of(first + entries.size() - 1, run.tenant().name(), run.id().value()));
    if (first != 1) {
      values.add(first - 1);
    }
    String statement = first == 1 ? CREATE : EXTEND;
    if (hasAttachments(entries)) {
      statement += ATTACH;
      values.addAll(attachments(entries));
    }
    List<Reservation> reserved = reservations(entries);
    if (reserved.isEmpty() && bounds.isEmpty()) {
      return sql.update(statement + INSERT_ENTRIES, values.toArray()) > 0;
    }
    values.addAll(MeterTables.change(run.tenant(), List.of(), reserved, bounds));
    return sql.first(statement + INSERT_AND_RESERVE, row -> true, values.toArray()).isPresent();
  }

  static List<Reservation> reservations(List<Entry> entries) {
    List<Reservation> all = new ArrayList<>();
    entries.forEach(entry -> all.addAll(entry.reservations()));
    return all;
  }

  /** Whether any of the entries has a reservation or a delivery. */
  private static boolean hasAttachments(List<Entry> entries) {
    return entries.stream()
        .anyMatch(entry -> !entry.reservations().isEmpty() || !entry.owedTo().isEmpty());
  }

  /** The parameters of {@link #ATTACH}. */
  private static List<Object> attachments(List<Entry> entries) {
    List<Reservation> reserved = reservations(entries);
    return List.of(
        sequences(entries, Entry::reservations),
        Sql.column(reserved, Reservation::limit),
        Sql.column(reserved, Reservation::key),
        Sql.column(reserved, Reservation::time),
        Sql.column(reserved, Reservation::amount),
        sequences(entries, Entry::owedTo),
        subscribers(entries));
  }

  private static String[] subscribers(List<Entry> entries) {
    return entries.stream().flatMap(entry -> entry.owedTo().stream()).toArray(String[]::new);
  }

  /** Each entry's sequence, once for each of its items. */
  private static String[] sequences(List<Entry> entries, Function<Entry, Collection<?>> items) {
    return entries.stream()
        .flatMap(entry -> items.apply(entry).stream().map(item -> String.valueOf(entry.sequence())))
        .toArray(String[]::new);
  }

  /**
   * Extends several different runs with entries that have no reservations, and returns the appends
   * that were written.
   */
  static List<Appends.Request> extend(Sql sql, List<Appends.Request> appends) throws SQLException {
    List<Entry> entries = new ArrayList<>();
    List<Integer> owners = new ArrayList<>();
    for (int i = 0; i < appends.size(); i++) {
      entries.addAll(appends.get(i).entries);
      owners.addAll(Collections.nCopies(appends.get(i).entries.size(), i + 1));
    }
    List<@Nullable Object> values = columns(entries);
    values.add(Sql.column(owners, owner -> owner));
    values.addAll(keysAndIndexes(appends.stream().map(append -> append.run).toList()));
    values.add(Sql.column(appends, append -> append.run.flow()));
    values.add(Sql.column(appends, append -> append.run.status()));
    values.add(Sql.column(appends, append -> append.run.started()));
    values.add(Sql.column(appends, append -> append.run.updated()));
    values.add(Sql.column(appends, append -> append.first() - 1));
    values.add(Sql.column(appends, append -> append.first() - 1 + append.entries.size()));
    List<Integer> debtors = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      debtors.addAll(Collections.nCopies(entries.get(i).owedTo().size(), owners.get(i)));
    }
    if (!debtors.isEmpty()) {
      values.add(Sql.column(debtors, owner -> owner));
      values.add(sequences(entries, Entry::owedTo));
      values.add(subscribers(entries));
    }
    return sql.query(
        EXTEND_MANY + (debtors.isEmpty() ? "" : OWE_MANY) + " SELECT n FROM fenced",
        row -> appends.get(row.getInt(1) - 1),
        values.toArray());
  }

  static int reindex(Sql sql, Map<RunSummary, Long> runs) throws SQLException {
    List<RunSummary> ordered =
        runs.keySet().stream().sorted(Comparator.comparing(Appends::key)).toList();
    List<Object> values = keysAndIndexes(ordered);
    values.add(Sql.column(ordered, runs::get));
    return sql.update(REINDEX, values.toArray());
  }

  private static List<Object> keysAndIndexes(List<RunSummary> runs) {
    List<Object> values = new ArrayList<>();
    values.add(Sql.column(runs, run -> run.tenant().name()));
    values.add(Sql.column(runs, run -> run.id().value()));
    List<Optional<IndexRow>> rows =
        runs.stream().map(run -> run.index().map(IndexRow::of)).toList();
    INDEX_COLUMNS.forEach(
        field -> values.add(Sql.column(rows, row -> row.map(field).orElse(null))));
    return values;
  }

  /**
   * Returns whether it was written. It needs a transaction: only a statement that begins once the
   * run's row is locked sees all the attachments that it must replace.
   */
  static boolean replace(
      Sql sql, Tenant tenant, RunId run, long expected, List<Entry> entries, boolean purge)
      throws SQLException {
    List<@Nullable Object> values = columns(entries);
    values.addAll(List.of(entries.size(), tenant.name(), run.value(), expected));
    if (sql.update(REPLACE.formatted(purge ? SET_PURGED : ""), values.toArray()) == 0) {
      return false;
    }
    if (purge) {
      sql.update("DELETE FROM writ_inbox WHERE tenant = ? AND id = ?", tenant.name(), run.value());
      sql.update("DELETE FROM writ_text WHERE tenant = ? AND id = ?", tenant.name(), run.value());
    }
    String delete = RUN + " DELETE FROM %s t USING fenced WHERE t.run = fenced.run";
    sql.update(delete.formatted("writ_deliveries"), tenant.name(), run.value());
    List<Reservation> old =
        sql.query(
            delete.formatted("writ_reservations") + " RETURNING name, key, time, amount",
            row ->
                new Reservation(
                    row.getString(1),
                    row.getString(2),
                    Sql.time(row, "time"),
                    row.getBigDecimal(4)),
            tenant.name(),
            run.value());
    List<Object> attached = new ArrayList<>(List.of(tenant.name(), run.value()));
    attached.addAll(attachments(entries));
    attached.addAll(MeterTables.change(tenant, old, reservations(entries), List.of()));
    sql.query(RUN + ATTACH + " SELECT " + MeterTables.RESERVE, row -> true, attached.toArray());
    return true;
  }

  private static List<@Nullable Object> columns(List<Entry> entries) {
    List<@Nullable Object> values = new ArrayList<>();
    Stream.<Function<Entry, @Nullable Object>>of(
            Entry::sequence, Entry::time, Entry::type, Entry::step, Entry::body)
        .forEach(field -> values.add(Sql.column(entries, field)));
    return values;
  }

  /** Refuses entries that no journal could take, whatever it holds. */
  static void check(RunId run, List<Entry> entries) {
    if (entries.isEmpty()) {
      throw misuse(run, "at least one entry");
    }
    long expected = entries.get(0).sequence();
    for (Entry entry : entries) {
      if (entry.sequence() != expected++) {
        throw misuse(run, "entries with consecutive sequences");
      }
      // The driver would store half a surrogate pair as '?', and so break the hash chain.
      if (!entry.body().equals(new String(entry.body().getBytes(UTF_8), UTF_8))) {
        throw misuse(run, "well-formed Unicode in entry " + entry.sequence());
      }
    }
  }

  static WritException misuse(RunId run, String need) {
    return new WritException(
        ErrorCode.INVALID_USE, "A write to run %s needs %s.".formatted(run, need));
  }
}
