package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import java.sql.SQLException;
import java.util.ArrayList;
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
        .map(field -> entries.stream().map(field).map(Object::toString).toArray(String[]::new))
        .collect(Collectors.toCollection(ArrayList::new));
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
