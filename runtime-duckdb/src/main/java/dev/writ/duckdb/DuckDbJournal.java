package dev.writ.duckdb;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Meter;
import dev.writ.spi.Owed;
import dev.writ.spi.Position;
import dev.writ.spi.StoreStatus;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;

/**
 * The journal of an open database. An append is acknowledged from the {@link CommitLog}, and
 * reaches DuckDB in a later batch. Reading one run adds what the {@link Backlog} has of it;
 * whatever looks at many has the {@link Drain} catch up first.
 */
final class DuckDbJournal implements Journal, AutoCloseable {
  private final Database database;
  private final CommitLog log;
  private final Backlog backlog = new Backlog();
  private final RunHeadCache heads;
  private final ReadAhead ahead;
  private final Meters meters;
  private final Committer committer;
  private final Drain drain;

  /** Every call shares this lock. Closing, compacting and changing keys or status take it alone. */
  private final ReadWriteLock calls = new ReentrantReadWriteLock();

  /** Whoever wants the journal alone waits here for long scans, where it holds up no append. */
  private final ReadWriteLock scans = new ReentrantReadWriteLock();

  private volatile Optional<Keyring> keyring;
  private volatile StoreStatus status;
  private volatile boolean closed;

  private interface Call<T> {
    T run() throws IOException, SQLException;
  }

  private interface Query<T> {
    T run(Connection connection) throws SQLException;
  }

  DuckDbJournal(Database database) {
    this.database = database;
    try (Connection connection = database.connection()) {
      this.keyring = Tables.keyring(connection);
      this.log = Drain.recover(database);
      this.status = Tables.status(connection);
    } catch (IOException | SQLException e) {
      database.close();
      throw Errors.explain(database.folder(), "open", e);
    }
    this.heads = new RunHeadCache(database);
    this.ahead = new ReadAhead(database, backlog);
    this.meters = new Meters(database, backlog);
    this.committer = new Committer(database.folder(), log, backlog, heads, meters);
    this.drain = new Drain(database, log, backlog, heads, meters, committer);
  }

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    append(run, entries, List.of());
  }

  @Override
  public void append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    Append append = Append.checked(run, entries).within(bounds);
    holding(
        calls.readLock(),
        () -> {
          checkOpen();
          status.admit();
          keyring.ifPresent(keys -> keys.admit(append.entries()));
          try {
            committer.append(append);
          } finally {
            ahead.forget(append.key());
          }
        });
  }

  @Override
  public Meter.Reading measure(Meter meter, Instant after) {
    return whileOpen("read a meter of", () -> meters.measure(meter, after));
  }

  @Override
  public Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    return whileOpen("read a meter of", () -> meters.reaches(meter, after, amount));
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    String key = Tables.key(tenant, run);
    return whileOpen(
        "read run " + run + " from",
        () -> {
          // In this order, since entries only ever move from the backlog to DuckDB.
          List<Entry> tail = backlog.entriesOf(key);
          if (tail.isEmpty() ? !heads.mayHave(key) : tail.get(0).sequence() == 1) {
            return List.copyOf(tail);
          }
          try (Connection connection = database.connection()) {
            Sql.execute(connection, "BEGIN"); // One snapshot for the count and the entries.
            return read(connection, tenant, run, tail);
          }
        });
  }

  /** Whoever keeps up with a run finds its new entries in the backlog, and needs no query. */
  @Override
  public List<Entry> readAfter(Tenant tenant, RunId run, long sequence) {
    String key = Tables.key(tenant, run);
    List<Entry> entries =
        whileOpen(
            "read run " + run + " from",
            () -> {
              List<Entry> tail = backlog.entriesOf(key);
              if (tail.isEmpty()) {
                return ahead.read(key).orElseGet(() -> read(tenant, run));
              }
              return tail.get(0).sequence() - 1 <= sequence ? tail : read(tenant, run);
            });
    return entries.stream().filter(entry -> entry.sequence() > sequence).toList();
  }

  @Override
  public Set<Position> changed(Set<Position> ends) {
    return whileOpen(
        "read runs from",
        () -> {
          Set<Position> changed = new HashSet<>();
          for (Position end : ends) {
            String key = Tables.key(end.tenant(), end.run());
            long last = backlog.lastOf(key);
            if ((last > 0 ? last : heads.of(key).entries()) != end.sequence()) {
              changed.add(end);
            }
          }
          return changed;
        });
  }

  /** The stored entries, and then those of the tail that have not been drained since. */
  private List<Entry> read(Connection connection, Tenant tenant, RunId run, List<Entry> tail) {
    String key = Tables.key(tenant, run);
    try {
      Tables.Head head = Tables.head(connection, key);
      List<Entry> entries = EntryTables.read(connection, List.of(key)).getOrDefault(key, List.of());
      if (!EntryTables.isWhole(entries, head.entries())) {
        String finding = "run %s should have entries 1 to %s, but its %s entries are not those";
        throw database
            .folder()
            .corrupt(finding.formatted(run, head.entries(), entries.size()), null);
      }
      return Stream.concat(
              entries.stream(),
              tail.stream().filter(entry -> !head.purged() && entry.sequence() > head.entries()))
          .toList();
    } catch (SQLException e) {
      throw Errors.explain(database.folder(), "read run " + run + " from", e);
    }
  }

  /** A query takes milliseconds however little it reads, so short runs share one. */
  @Override
  public void readEach(
      List<RunSummary> runs, BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    List<String> keys = runs.stream().map(run -> Tables.key(run.tenant(), run.id())).toList();
    for (int at = 0; at < runs.size(); ) {
      List<String> next = keys.subList(at, Math.min(at + EntryTables.RUNS_AT_ONCE, keys.size()));
      for (Optional<List<Entry>> found :
          caughtUp("read runs from", connection -> EntryTables.readFirstOf(connection, next))) {
        RunSummary run = runs.get(at++);
        visitor.accept(run, () -> found.orElseGet(() -> read(run.tenant(), run.id())));
      }
    }
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return caughtUp("search", connection -> RunTable.find(connection, query));
  }

  @Override
  public long count(RunQuery query) {
    return caughtUp("search", connection -> RunTable.count(connection, query));
  }

  @Override
  public boolean keepsIndex() {
    return true;
  }

  @Override
  public void reindex(Map<RunSummary, Long> runs) {
    whileOpen(
        "index runs in",
        () -> {
          // Appends go on meanwhile. Those that are still in the log overwrite this when they are
          // drained.
          drain.afterCatchingUp(
              () -> {
                try (Connection connection = database.connection()) {
                  RunTable.reindex(connection, runs);
                }
              });
          return runs;
        });
  }

  @Override
  public List<Owed> owed(String subscriber) {
    List<Owed> owed =
        caughtUp("list deliveries in", connection -> DeliveryTable.owed(connection, subscriber));
    ahead.expect(subscriber, owed);
    return owed;
  }

  @Override
  public void acknowledge(String subscriber, List<Position> positions) {
    whileOpen(
        "settle deliveries in",
        () -> {
          status.admit();
          drain.afterCatchingUp(
              () -> {
                try (Connection connection = database.connection()) {
                  DeliveryTable.acknowledge(connection, subscriber, positions);
                } finally {
                  positions.forEach(last -> ahead.forget(Tables.key(last.tenant(), last.run())));
                }
              });
          return positions;
        });
  }

  @Override
  public void scan(BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    holding(
        scans.readLock(),
        () ->
            caughtUp(
                "scan",
                connection -> {
                  Sql.execute(connection, "BEGIN");
                  String last = "";
                  for (List<RunSummary> page = RunTable.runsAfter(connection, last);
                      !page.isEmpty();
                      page = RunTable.runsAfter(connection, last)) {
                    for (RunSummary run : page) {
                      visitor.accept(
                          run, () -> read(connection, run.tenant(), run.id(), List.of()));
                      last = Tables.key(run.tenant(), run.id());
                    }
                  }
                  return last;
                }));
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
      Tenant tenant, RunId run, long expected, List<Entry> entries, boolean purged) {
    String key = Tables.key(tenant, run);
    exclusively(
        "rewrite run " + run + " in",
        () -> {
          status.admit();
          keyring.ifPresent(keys -> keys.admit(entries));
          if (backlog.lastOf(key) > 0 || backlog.hasSums()) {
            drain.catchUp();
          }
          try (DuckDBConnection connection = database.connection()) {
            Sql.execute(connection, "BEGIN");
            if (expected == 0 || Tables.head(connection, key).entries() != expected) {
              throw new WritException(
                  ErrorCode.STORE_CONFLICT,
                  "Run %s does not have %s entries. Read it again.".formatted(run, expected));
            }
            MeterTree sums = meters.tree();
            sums.replace(tenant, EntryTables.reservations(connection, key), entries);
            EntryTables.replace(connection, key, entries);
            if (purged) {
              RunTable.markPurged(connection, key);
            }
            meters.commit(connection, sums);
          } finally {
            heads.forget(key);
            ahead.forget(key);
          }
        });
  }

  @Override
  public Optional<Keyring> keyring() {
    checkOpen();
    return keyring;
  }

  @Override
  public void setKeyring(Optional<Keyring> expected, Keyring next) {
    alone(
        () ->
            exclusively(
                "change the keys of",
                () -> {
                  status.admit();
                  drain.catchUp();
                  try (Connection connection = database.connection()) {
                    Sql.execute(connection, "BEGIN");
                    if (!Tables.keyring(connection).equals(expected)) {
                      throw new WritException(
                          ErrorCode.STORE_CONFLICT,
                          "The store's keys have just been changed. Try again.");
                    }
                    Tables.setKeyring(connection, next);
                    Sql.execute(connection, "COMMIT");
                  }
                  keyring = Optional.of(next);
                }));
  }

  @Override
  public StoreStatus storeStatus() {
    checkOpen();
    return status;
  }

  @Override
  public void setStoreStatus(StoreStatus expected, StoreStatus next) {
    alone(
        () ->
            exclusively(
                "mark",
                () -> {
                  if (!status.equals(expected)) {
                    throw new WritException(
                        ErrorCode.STORE_CONFLICT,
                        "The store has just been marked or moved. Try again.");
                  }
                  drain.catchUp();
                  try (Connection connection = database.connection()) {
                    Tables.setStatus(connection, next);
                  } catch (SQLException e) {
                    // The status on disk may be either, so no append can be judged by this one.
                    log.stop(new IOException("the store could not be marked", e));
                    throw e;
                  }
                  status = next;
                }));
  }

  @Override
  public void compact() {
    alone(
        () ->
            exclusively(
                "compact",
                () -> {
                  drain.catchUp();
                  log.erase(); // Its files still hold drained records.
                  meters.forget();
                  database.rebuild();
                }));
  }

  /** Runs a query once DuckDB has every append that has been acknowledged. */
  private <T> T caughtUp(String action, Query<T> query) {
    return whileOpen(
        action,
        () -> {
          drain.catchUp();
          try (Connection connection = database.connection()) {
            return query.run(connection);
          }
        });
  }

  /** Does work while nothing else writes. */
  private void exclusively(String action, Drain.Work work) {
    whileOpen(
        action,
        () -> {
          drain.whilePaused(work);
          return action;
        });
  }

  private <T> T whileOpen(String action, Call<T> call) {
    calls.readLock().lock();
    try {
      checkOpen();
      return call.run();
    } catch (IOException | SQLException e) {
      throw Errors.explain(database.folder(), action, e);
    } finally {
      calls.readLock().unlock();
    }
  }

  private void alone(Runnable work) {
    holding(scans.writeLock(), () -> holding(calls.writeLock(), work));
  }

  private static void holding(Lock lock, Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }

  void checkOpen() {
    if (closed) {
      throw new WritException(
          ErrorCode.CLOSED,
          "The store in %s is closed. Open it again to use it."
              .formatted(database.folder().path()));
    }
  }

  @Override
  public void close() {
    alone(
        () -> {
          if (!closed) {
            closed = true;
            drain.close();
            database.close();
          }
        });
  }
}
