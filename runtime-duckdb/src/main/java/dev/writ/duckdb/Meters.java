package dev.writ.duckdb;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.spi.Meter;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.duckdb.DuckDBConnection;

/**
 * The meters with every acknowledged append. A row is taken from the backlog if an append there has
 * changed it, and otherwise from a cache or through DuckDB's index. Thread-safe.
 *
 * <p>Readers share a lock, which whoever gives rows new values takes alone. So a reading sees all
 * of an append or none, and cannot cache a row that has changed since its query. The drain needs no
 * lock: it writes only rows that readers still find in the backlog.
 */
final class Meters {
  private static final long CACHED_BYTES = 8 << 20;

  /** About what the cache takes for a row, beside its text. */
  private static final int ROW_BYTES = 200;

  private final Database database;
  private final Backlog backlog;
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  /** It remembers absent rows too, so the append that follows a reading needs no query. */
  private final Cache<String, String> stored =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CACHED_BYTES)
          .<String, String>weigher((key, text) -> ROW_BYTES + text.length())
          .build();

  Meters(Database database, Backlog backlog) {
    this.database = database;
    this.backlog = backlog;
  }

  Meter.Reading measure(Meter meter, Instant after) throws SQLException {
    lock.readLock().lock();
    try {
      return tree().measure(meter, after);
    } finally {
      lock.readLock().unlock();
    }
  }

  Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) throws SQLException {
    lock.readLock().lock();
    try {
      return tree().reaches(meter, after, amount);
    } finally {
      lock.readLock().unlock();
    }
  }

  /** For whoever keeps the other writers out. It then needs no lock to read. */
  MeterTree tree() {
    return new MeterTree(this::rows);
  }

  /** Runs the step that adds a tree's changes to the backlog. */
  void publish(MeterTree tree, Runnable step) {
    if (tree.changes().isEmpty()) {
      step.run();
      return;
    }
    lock.writeLock().lock();
    try {
      step.run();
    } finally {
      lock.writeLock().unlock();
    }
  }

  /** Commits a transaction with a tree's changes. The backlog must have no rows of meters. */
  void commit(DuckDBConnection connection, MeterTree tree) throws SQLException {
    SumTable.store(connection, tree.changes());
    lock.writeLock().lock();
    try {
      stored.invalidateAll(tree.changes().keySet());
      Sql.execute(connection, "COMMIT");
    } finally {
      lock.writeLock().unlock();
    }
  }

  /** Takes note of rows that DuckDB now has, before the backlog forgets them. */
  void moved(Map<String, String> rows) {
    stored.putAll(rows);
  }

  /** Empties the cache, which may name meters that a change of key has replaced. */
  void forget() {
    stored.invalidateAll();
  }

  private Map<String, String> rows(Collection<String> keys) throws SQLException {
    Map<String, String> rows = new HashMap<>();
    List<String> missing = new ArrayList<>();
    for (String key : keys) {
      String text = backlog.sumsOf(key).orElseGet(() -> stored.getIfPresent(key));
      if (text == null) {
        missing.add(key);
      } else {
        rows.put(key, text);
      }
    }
    if (!missing.isEmpty()) {
      try (Connection connection = database.connection()) {
        Map<String, String> found = SumTable.read(connection, missing);
        stored.putAll(found);
        rows.putAll(found);
      }
    }
    return rows;
  }
}
