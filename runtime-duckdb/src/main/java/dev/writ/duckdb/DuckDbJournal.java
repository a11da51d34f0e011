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
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.duckdb.DuckDBConnection;

/**
 * The journal of an open database. Appends go to the writer; all else runs on its caller's thread.
 */
final class DuckDbJournal implements Journal, AutoCloseable {
  private final Database database;
  private final Committer committer;
  private final WriterThread writer;

  /** Every call shares this lock. Closing, compacting and changing keys take it alone. */
  private final ReadWriteLock calls = new ReentrantReadWriteLock();

  /** Whoever wants the journal alone waits here for long scans, where it holds up no append. */
  private final ReadWriteLock scans = new ReentrantReadWriteLock();

  private volatile Optional<Keyring> keyring;
  private volatile boolean closed;

  private interface Work<T> {
    T run(DuckDBConnection connection) throws SQLException;
  }

  DuckDbJournal(Database database) {
    this.database = database;
    try (Connection connection = database.connection()) {
      this.keyring = Tables.keyring(connection);
    } catch (SQLException e) {
      database.close();
      throw Errors.explain(database.folder(), "open", e);
    }
    this.committer = new Committer(database);
    this.writer = new WriterThread(committer);
  }

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    Append append = new Append(run, entries);
    holding(
        calls.readLock(),
        () -> {
          checkOpen();
          keyring.ifPresent(keys -> keys.admit(append.entries()));
          writer.append(append);
        });
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    return connected(
        "read run " + run + " from",
        connection -> {
          Sql.execute(connection, "BEGIN"); // One snapshot for the count and the entries.
          return read(connection, tenant, run);
        });
  }

  private List<Entry> read(Connection connection, Tenant tenant, RunId run) {
    String key = Tables.key(tenant, run);
    try {
      long count =
          Tables.heads(connection, List.of(key)).getOrDefault(key, Tables.Head.NONE).entries();
      List<Entry> entries = Tables.entries(connection, key);
      if (entries.size() != count
          || IntStream.range(0, entries.size())
              .anyMatch(i -> entries.get(i).sequence() != i + 1L)) {
        String finding = "run %s should have entries 1 to %s, but its %s entries are not those";
        throw database.folder().corrupt(finding.formatted(run, count, entries.size()), null);
      }
      return entries;
    } catch (SQLException e) {
      throw Errors.explain(database.folder(), "read run " + run + " from", e);
    }
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return connected("search", connection -> Tables.find(connection, query));
  }

  @Override
  public void scan(BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    holding(
        scans.readLock(),
        () ->
            connected(
                "scan",
                connection -> {
                  Sql.execute(connection, "BEGIN");
                  String last = "";
                  for (List<RunSummary> page = Tables.runsAfter(connection, last);
                      !page.isEmpty();
                      page = Tables.runsAfter(connection, last)) {
                    for (RunSummary run : page) {
                      visitor.accept(run, () -> read(connection, run.tenant(), run.id()));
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
    connected(
        "rewrite run " + run + " in",
        connection -> {
          keyring.ifPresent(keys -> keys.admit(entries));
          synchronized (committer) {
            Sql.execute(connection, "BEGIN");
            Tables.Head head = Tables.heads(connection, List.of(key)).get(key);
            if (head == null || head.entries() != expected) {
              throw new WritException(
                  ErrorCode.STORE_CONFLICT,
                  "Run %s does not have %s entries. Read it again.".formatted(run, expected));
            }
            Tables.replaceEntries(connection, key, entries, purged);
            Sql.execute(connection, "COMMIT");
            return key;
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
            connected(
                "change the keys of",
                connection -> {
                  Sql.execute(connection, "BEGIN");
                  if (!Tables.keyring(connection).equals(expected)) {
                    throw new WritException(
                        ErrorCode.STORE_CONFLICT,
                        "The store's keys have just been changed. Try again.");
                  }
                  Tables.setKeyring(connection, next);
                  Sql.execute(connection, "COMMIT");
                  keyring = Optional.of(next);
                  return next;
                }));
  }

  @Override
  public void compact() {
    alone(
        () -> {
          checkOpen();
          try {
            database.rebuild();
          } catch (IOException | SQLException e) {
            throw Errors.explain(database.folder(), "compact", e);
          }
        });
  }

  private <T> T connected(String action, Work<T> work) {
    calls.readLock().lock();
    try {
      checkOpen();
      try (DuckDBConnection connection = database.connection()) {
        return work.run(connection);
      }
    } catch (SQLException e) {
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
            writer.close();
            database.close();
          }
        });
  }
}
