package dev.writ.duckdb;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;

/**
 * The journal of an open database. Appends go to the writer; reads run on their caller's thread.
 */
final class DuckDbJournal implements Journal, AutoCloseable {
  private final Database database;
  private final WriterThread writer;

  /** Every call shares this lock, and closing takes it alone: that is what drains the journal. */
  private final ReadWriteLock calls = new ReentrantReadWriteLock();

  private volatile boolean closed;

  private interface Reading<T> {
    T run(Connection connection) throws SQLException;
  }

  DuckDbJournal(Database database) {
    this.database = database;
    this.writer = new WriterThread(new Committer(database));
  }

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    Append append = new Append(run, entries);
    calls.readLock().lock();
    try {
      checkOpen();
      writer.append(append);
    } finally {
      calls.readLock().unlock();
    }
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    String key = Tables.key(tenant, run);
    return query(
        "read run " + run + " from",
        connection -> {
          Sql.execute(connection, "BEGIN"); // One snapshot for the count and the entries.
          long count = Tables.counts(connection, List.of(key)).getOrDefault(key, 0L);
          List<Entry> entries = Tables.entries(connection, key);
          if (entries.size() != count
              || IntStream.range(0, entries.size())
                  .anyMatch(i -> entries.get(i).sequence() != i + 1L)) {
            String finding = "run %s should have entries 1 to %s, but its %s entries are not those";
            throw database.folder().corrupt(finding.formatted(run, count, entries.size()), null);
          }
          return entries;
        });
  }

  @Override
  public List<RunSummary> find(RunQuery query) {
    return query("search", connection -> Tables.find(connection, query));
  }

  private <T> T query(String action, Reading<T> reading) {
    calls.readLock().lock();
    try {
      checkOpen();
      try (Connection connection = database.connection()) {
        return reading.run(connection);
      }
    } catch (SQLException e) {
      throw Errors.explain(database.folder(), action, e);
    } finally {
      calls.readLock().unlock();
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
    calls.writeLock().lock();
    try {
      if (!closed) {
        closed = true;
        writer.close();
        database.close();
      }
    } finally {
      calls.writeLock().unlock();
    }
  }
}
