package dev.writ.postgres;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.IndexRow;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Meter;
import dev.writ.spi.Owed;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import dev.writ.spi.Reservation;
import dev.writ.spi.StoreStatus;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The journal's tables. It remembers nothing, since other nodes write to them too. */
final class PostgresJournal implements Journal {
  private static final int PAGE = 1000;

  private final Database database;
  private final Appends appends;

  /**
   * A row of a run that is joined to its entries. A run with none to show has a row without one.
   */
  private record Joined(long count, Optional<Entry> entry) {}

  PostgresJournal(Database database, Duration patience) {
    this.database = database;
    this.appends = new Appends(database, patience);
  }

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    append(run, entries, List.of());
  }

  @Override
  public void append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    JournalWrites.check(run.id(), entries);
    if (!appends.append(run, entries, bounds)) {
      throw refusal(
          entries,
          "Entry %s cannot be next in run %s. Read it again."
              .formatted(entries.get(0).sequence(), run.id()));
    }
  }

  @Override
  public void rewrite(Tenant tenant, RunId run, List<Entry> entries) {
    replace(tenant, run, entries.size(), entries, false);
  }

  @Override
  public void purge(Tenant tenant, RunId run, long entries, Entry tombstone) {
    replace(tenant, run, entries, List.of(tombstone), true);
  }

  private void replace(
      Tenant tenant, RunId run, long expected, List<Entry> entries, boolean purge) {
    JournalWrites.check(run, entries);
    if (entries.get(0).sequence() != 1) {
      throw JournalWrites.misuse(run, "entries that are numbered from 1");
    } else if (!database.transaction(
        "replace run " + run + " in",
        sql ->
            JournalWrites.replace(sql.within(Sql.BULK), tenant, run, expected, entries, purge))) {
      throw refusal(
          entries, "Run %s does not have %s entries. Read it again.".formatted(run, expected));
    }
  }

  /** Throws the refusal of the status or the keyring, if that is why nothing was written. */
  private WritException refusal(List<Entry> entries, String conflict) {
    storeStatus().admit();
    keyring().ifPresent(keys -> keys.admit(entries));
    return new WritException(ErrorCode.STORE_CONFLICT, conflict);
  }

  @Override
  public Meter.Reading measure(Meter meter, Instant after) {
    return database.use("read a meter of", sql -> MeterTables.measure(sql, meter, after));
  }

  @Override
  public Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    return database.snapshot(
        "read a meter of", sql -> MeterTables.reaches(sql, meter, after, amount));
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    return readAfter(tenant, run, 0);
  }

  @Override
  public List<Entry> readAfter(Tenant tenant, RunId run, long sequence) {
    return database.use("read run " + run + " from", sql -> entries(sql, tenant, run, sequence));
  }

  @Override
  public Set<Position> changed(Set<Position> ends) {
    List<Position> asked = List.copyOf(ends);
    return Set.copyOf(
        database.use(
            "read runs from",
            sql ->
                sql.query(
                    """
                    SELECT n FROM unnest(?::text[], ?::text[], ?::bigint[]) WITH ORDINALITY AS e (tenant, id, last, n)
                    WHERE last IS DISTINCT FROM (SELECT entries FROM writ_runs WHERE tenant = e.tenant AND id = e.id)""",
                    row -> asked.get(row.getInt(1) - 1),
                    Sql.column(asked, Position::tenant),
                    Sql.column(asked, Position::run),
                    Sql.column(asked, Position::sequence))));
  }

  @Override
  public Optional<Relay> relay() {
    return Optional.of(new PostgresRelay(database));
  }

  private static List<Entry> entries(Sql sql, Tenant tenant, RunId run, long after)
      throws SQLException {
    List<Joined> rows =
        sql.query(
            """
        SELECT entries, sequence, time, type, step, body,
          (SELECT json_agg(json_build_array(name, key, (extract(epoch FROM t.time) * 1000)::bigint, amount::text))
            FROM writ_reservations t WHERE t.run = e.run AND t.sequence = e.sequence) AS reserved,
          (SELECT json_agg(subscriber)
            FROM writ_deliveries d WHERE d.run = e.run AND d.sequence = e.sequence) AS owed
        FROM writ_runs r LEFT JOIN writ_entries e ON e.run = r.run AND sequence > ?
        WHERE tenant = ? AND id = ? ORDER BY sequence""",
            PostgresJournal::joined,
            after,
            tenant.name(),
            run.value());
    long count = rows.isEmpty() ? 0 : rows.get(0).count();
    List<Entry> entries = rows.stream().flatMap(row -> row.entry().stream()).toList();
    // Sequences are unique, so the right number of them with the right last one has no gap.
    if (entries.size() != Math.max(0, count - after)
        || (!entries.isEmpty() && entries.get(entries.size() - 1).sequence() != count)) {
      throw Database.corrupt(
          "run %s should have entries 1 to %s, and does not".formatted(run, count));
    }
    return entries;
  }

  private static Joined joined(ResultSet row) throws SQLException {
    String body = row.getString("body");
    if (body == null) {
      return new Joined(row.getLong("entries"), Optional.empty());
    }
    Entry entry =
        Entry.of(
                row.getLong("sequence"),
                Sql.time(row, "time"),
                row.getString("type"),
                row.getString("step"),
                body)
            .reservations(
                items(row, "reserved")
                    .map(JsonValue::asList)
                    .map(PostgresJournal::reservation)
                    .toList())
            .owedTo(items(row, "owed").map(JsonValue::asText).collect(Collectors.toSet()));
    return new Joined(row.getLong("entries"), Optional.of(entry));
  }

  private static Stream<JsonValue> items(ResultSet row, String column) throws SQLException {
    return Stream.ofNullable(row.getString(column))
        .flatMap(array -> Json.parse(array).asList().stream());
  }

  private static Reservation reservation(List<JsonValue> fields) {
    return new Reservation(
        fields.get(0).asText(),
        fields.get(1).asText(),
        Instant.ofEpochMilli(fields.get(2).asNumber().longValue()),
        new BigDecimal(fields.get(3).asText()));
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return database.use("search", sql -> new RunSearch(query).find(sql, PostgresJournal::summary));
  }

  @Override
  public long count(RunQuery query) {
    return database.use("search", new RunSearch(query)::count);
  }

  @Override
  public boolean keepsIndex() {
    return true;
  }

  @Override
  public void reindex(Map<RunSummary, Long> runs) {
    database.use("index runs in", sql -> JournalWrites.reindex(sql, runs));
  }

  @Override
  public List<Owed> owed(String subscriber) {
    return database.use("list deliveries in", sql -> DeliveryTable.owed(sql, subscriber));
  }

  @Override
  public void acknowledge(String subscriber, List<Position> positions) {
    if (database.use(
            "settle deliveries in", sql -> DeliveryTable.acknowledge(sql, subscriber, positions))
        == 0) {
      storeStatus().admit();
    }
  }

  private static RunSummary summary(ResultSet row) throws SQLException {
    String id = row.getString("id");
    String name = row.getString("status");
    RunStatus status =
        Stream.of(RunStatus.values())
            .filter(known -> known.toString().equals(name))
            .findAny()
            .orElseThrow(() -> Database.corrupt("run " + id + " has an unknown status"));
    RunSummary run =
        RunSummary.of(
            Tenant.of(row.getString("tenant")),
            RunId.of(id),
            row.getString("flow"),
            status,
            Sql.time(row, "started"),
            Sql.time(row, "updated"));
    String terms = row.getString("terms");
    return terms == null
        ? run
        : run.index(
            new IndexRow(
                    row.getObject("wake", Long.class),
                    row.getObject("waiting_since", Long.class),
                    row.getObject("generation", Long.class),
                    row.getString("details"),
                    terms)
                .toIndex(run.id()));
  }

  @Override
  public void scan(BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    database.snapshot(
        "scan",
        sql -> {
          String tenant = "";
          String id = "";
          while (true) {
            List<RunSummary> page =
                sql.query(
                    "SELECT * FROM writ_runs WHERE (tenant, id) > (?, ?) ORDER BY tenant, id LIMIT ?",
                    PostgresJournal::summary,
                    tenant,
                    id,
                    PAGE);
            for (RunSummary run : page) {
              visitor.accept(run, () -> entriesInScan(sql, run));
              tenant = run.tenant().name();
              id = run.id().value();
            }
            if (page.size() < PAGE) {
              return page;
            }
          }
        });
  }

  private static List<Entry> entriesInScan(Sql sql, RunSummary run) {
    try {
      return entries(sql, run.tenant(), run.id(), 0);
    } catch (SQLException e) {
      throw Database.failed("read run " + run.id() + " from", e);
    }
  }

  @Override
  public Optional<Keyring> keyring() {
    return database.use("read the keyring of", PostgresJournal::keyringIn);
  }

  private static Optional<Keyring> keyringIn(Sql sql) throws SQLException {
    return sql.first(
        "SELECT mark, keys FROM writ_keyring",
        row -> new Keyring(row.getString(1), row.getString(2)));
  }

  @Override
  public void setKeyring(Optional<Keyring> expected, Keyring next) {
    database.transaction(
        "set the keyring of",
        sql -> {
          sql.execute("LOCK TABLE writ_keyring IN ACCESS EXCLUSIVE MODE");
          statusIn(sql).admit();
          if (!keyringIn(sql).equals(expected)) {
            throw new WritException(
                ErrorCode.STORE_CONFLICT,
                "The store's keys have just been changed. Open it again.");
          }
          sql.execute("DELETE FROM writ_keyring; DELETE FROM writ_text");
          return sql.update("INSERT INTO writ_keyring VALUES (?, ?)", next.mark(), next.keys());
        });
  }

  @Override
  public StoreStatus storeStatus() {
    return database.use("read the status of", PostgresJournal::statusIn);
  }

  private static StoreStatus statusIn(Sql sql) throws SQLException {
    return sql.first(
            "SELECT generation, phase, move FROM writ_status",
            row ->
                new StoreStatus(
                    row.getLong(1),
                    StoreStatus.Phase.of(row.getString(2))
                        .orElseThrow(() -> Database.corrupt("writ_status has an unknown phase")),
                    row.getString(3)))
        .orElse(StoreStatus.ORIGINAL);
  }

  @Override
  public void setStoreStatus(StoreStatus expected, StoreStatus next) {
    database.transaction(
        "mark",
        sql -> {
          sql.execute("LOCK TABLE writ_status IN ACCESS EXCLUSIVE MODE");
          if (!statusIn(sql).equals(expected)) {
            throw new WritException(
                ErrorCode.STORE_CONFLICT, "The store has just been marked or moved. Try again.");
          }
          sql.execute("DELETE FROM writ_status");
          return sql.update(
              "INSERT INTO writ_status VALUES (?, ?, ?)",
              next.generation(),
              next.phase().code(),
              next.move());
        });
  }

  /** Even shortening a table's file would take a lock that stops appends. */
  @Override
  public void reclaim() {
    vacuum("TRUNCATE false");
  }

  @Override
  public void compact() {
    vacuum("FULL");
  }

  private void vacuum(String option) {
    database.use(
        "compact",
        borrowed -> {
          Sql sql = borrowed.within(Sql.MAINTENANCE);
          sql.execute("DELETE FROM writ_artifacts WHERE address IS NULL AND size IS NOT NULL");
          // A call that outlived its run can have added text while the run was being purged.
          sql.execute(
              "DELETE FROM writ_text t WHERE (SELECT purged FROM writ_runs r WHERE r.tenant = t.tenant AND r.id = t.id)");
          sql.execute(
              "VACUUM ("
                  + option
                  + ", ANALYZE) writ_keyring, writ_runs, writ_entries, writ_reservations, writ_meters, writ_sums,"
                  + " writ_deliveries, writ_inbox, writ_text, writ_artifacts, writ_chunks");
          return true;
        });
  }
}
