package dev.writ.duckdb;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far each run goes in DuckDB, with no query for a run that is new or in recent use. Whoever
 * changes a run says so after the commit. A look-up is atomic with remembering its answer, so it
 * cannot overwrite that news.
 */
final class RunHeadCache {
  private static final int KEPT = 10_000;

  private final Database database;
  private final Cache<String, Tables.Head> recent =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(KEPT).build();

  /** Absent at first, so that opening a store takes no longer for its size. */
  private volatile @Nullable RunBloomFilter filter;

  RunHeadCache(Database database) {
    this.database = database;
  }

  /** False only if DuckDB has nothing of the run. */
  boolean mayHave(String key) {
    RunBloomFilter known = filter;
    return known == null || known.mayHave(key);
  }

  synchronized Tables.Head of(String key) throws SQLException {
    Tables.Head head = mayHave(key) ? recent.getIfPresent(key) : Tables.Head.NONE;
    if (head == null) {
      try (Connection connection = database.connection()) {
        head = Tables.head(connection, key);
      }
      recent.put(key, head);
    }
    return head;
  }

  synchronized void moved(List<Append> appends) {
    RunBloomFilter known = filter;
    for (Append append : appends) {
      recent.put(append.key(), new Tables.Head(append.last(), false));
      if (known != null && append.first() == 1) {
        known.add(append.key());
      }
    }
  }

  synchronized void forget(String key) {
    recent.invalidate(key);
  }

  /** Builds the Bloom filter if it is missing or crowded. No run may be added meanwhile. */
  void refreshFilter() throws SQLException {
    RunBloomFilter known = filter;
    if (known == null || known.isCrowded()) {
      try (Connection connection = database.connection()) {
        filter = Tables.bloomFilter(connection);
      }
    }
  }
}
