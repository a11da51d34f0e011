package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The journal's writes. Each is one statement, which changes the run's row only if that has the
 * expected count of entries, and the entries only if it changed the row.
 */
final class JournalWrites {
  /** Reading the keyring locks its table until the commit, and setting it waits for that. */
  private static final String GIVEN =
      """
      WITH given AS (
        SELECT * FROM unnest(?::bigint[], ?::timestamptz[], ?::text[], ?::text[], ?::text[])
          AS given (sequence, time, type, step, body)),
      admitted AS (
        SELECT WHERE NOT EXISTS (SELECT FROM writ_keyring, given WHERE NOT starts_with(body, mark))),
      """;

  private static final String INSERT_ENTRIES =
      "INSERT INTO writ_entries SELECT run, given.* FROM fenced, given";

  private static final String CREATE =
      GIVEN
          + """
      fenced AS (
        INSERT INTO writ_runs (flow, status, started, updated, entries, tenant, id)
        SELECT ?, ?, ?, ?, ?, ?, ? FROM admitted
        ON CONFLICT (tenant, id) DO NOTHING RETURNING run)
      """
          + INSERT_ENTRIES;

  private static final String EXTEND =
      GIVEN
          + """
      fenced AS (
        UPDATE writ_runs SET flow = ?, status = ?, started = ?, updated = ?, entries = ?
        FROM admitted WHERE tenant = ? AND id = ? AND entries = ? AND NOT purged RETURNING run)
      """
          + INSERT_ENTRIES;

  /** {@link #EXTEND} for several runs, where {@code n} ties each entry to its run. */
  private static final String EXTEND_MANY =
      """
      WITH given AS (
        SELECT * FROM unnest(?::bigint[], ?::timestamptz[], ?::text[], ?::text[], ?::text[], ?::bigint[])
          AS given (sequence, time, type, step, body, n)),
      fenced AS (
        UPDATE writ_runs r
        SET flow = v.flow, status = v.status, started = v.started, updated = v.updated, entries = v.entries
        FROM unnest(?::text[], ?::text[], ?::text[], ?::text[], ?::timestamptz[], ?::timestamptz[], ?::bigint[], ?::bigint[])
          WITH ORDINALITY AS v (tenant, id, flow, status, started, updated, earlier, entries, n)
        WHERE r.tenant = v.tenant AND r.id = v.id AND r.entries = v.earlier AND NOT r.purged
          AND n NOT IN (SELECT n FROM writ_keyring, given WHERE NOT starts_with(body, mark))
        RETURNING run, n),
      written AS (
        INSERT INTO writ_entries SELECT run, sequence, time, type, step, body FROM fenced JOIN given USING (n))
      SELECT n FROM fenced""";

  private static final String REPLACE =
      GIVEN
          + """
      fenced AS (
        UPDATE writ_runs SET entries = ?, purged = purged OR ?
        FROM admitted WHERE tenant = ? AND id = ? AND entries = ? RETURNING run, entries),
      surplus AS (
        DELETE FROM writ_entries e USING fenced WHERE e.run = fenced.run AND e.sequence > fenced.entries)
      """
          + INSERT_ENTRIES
          + " "
          + """
      ON CONFLICT (run, sequence) DO UPDATE
        SET time = excluded.time, type = excluded.type, step = excluded.step, body = excluded.body
      """;

  private JournalWrites() {}

  /** Returns whether it was written. */
  static boolean append(Sql sql, RunSummary run, List<Entry> entries) throws SQLException {
    long first = entries.get(0).sequence();
    List<Object> values = columns(entries);
    values.addAll(List.of(run.flow(), run.status().toString(), run.started(), run.updated()));
    values.addAll(List.of(first + entries.size() - 1, run.tenant().name(), run.id().value()));
    if (first != 1) {
      values.add(first - 1);
    }
    return sql.update(first == 1 ? CREATE : EXTEND, values.toArray()) > 0;
  }

  /** Extends several different runs, and returns the appends that were written. */
  static List<Appends.Request> extend(Sql sql, List<Appends.Request> appends) throws SQLException {
    List<Entry> entries = new ArrayList<>();
    List<Integer> owners = new ArrayList<>();
    for (int i = 0; i < appends.size(); i++) {
      entries.addAll(appends.get(i).entries);
      owners.addAll(Collections.nCopies(appends.get(i).entries.size(), i + 1));
    }
    List<Object> values = columns(entries);
    values.add(column(owners, owner -> owner));
    values.add(column(appends, append -> append.run.tenant().name()));
    values.add(column(appends, append -> append.run.id().value()));
    values.add(column(appends, append -> append.run.flow()));
    values.add(column(appends, append -> append.run.status()));
    values.add(column(appends, append -> append.run.started()));
    values.add(column(appends, append -> append.run.updated()));
    values.add(column(appends, append -> append.first() - 1));
    values.add(column(appends, append -> append.first() - 1 + append.entries.size()));
    return sql.query(EXTEND_MANY, row -> appends.get(row.getInt(1) - 1), values.toArray());
  }

  /** Returns whether it was written. */
  static boolean replace(
      Sql sql, Tenant tenant, RunId run, long expected, List<Entry> entries, boolean purge)
      throws SQLException {
    List<Object> values = columns(entries);
    values.addAll(List.of(entries.size(), purge, tenant.name(), run.value(), expected));
    return sql.update(REPLACE, values.toArray()) > 0;
  }

  private static List<Object> columns(List<Entry> entries) {
    return Stream.<Function<Entry, Object>>of(
            Entry::sequence, Entry::time, Entry::type, Entry::step, Entry::body)
        .map(field -> column(entries, field))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static <T> String[] column(List<T> rows, Function<T, Object> field) {
    return rows.stream().map(field).map(Object::toString).toArray(String[]::new);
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
      if (entry.body().codePoints().anyMatch(c -> c >= 0xD800 && c <= 0xDFFF)) {
        throw misuse(run, "well-formed Unicode in entry " + entry.sequence());
      }
    }
  }

  static WritException misuse(RunId run, String need) {
    return new WritException(
        ErrorCode.INVALID_USE, "A write to run %s needs %s.".formatted(run, need));
  }
}
