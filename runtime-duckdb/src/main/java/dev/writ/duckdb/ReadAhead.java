package dev.writ.duckdb;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.spi.Entry;
import dev.writ.spi.Owed;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads the runs that owe deliveries many at a time. A subscriber reads them in the order in which
 * they were listed, and a query takes milliseconds however little it reads.
 *
 * <p>Thread-safe. One thread fetches at a time, under the monitor. Whoever changes a run calls
 * {@link #forget} afterwards, which waits for no fetch. A fetch marks its runs before it reads and
 * keeps only those that are still marked, so it cannot overwrite that news.
 */
final class ReadAhead {
  private static final long CHARACTERS_KEPT = 16 << 20;
  private static final Duration KEPT_FOR = Duration.ofMinutes(1);

  private final Database database;
  private final Backlog backlog;

  /** The last listing for each subscriber. */
  private final Cache<String, Listing> listings =
      Caffeine.newBuilder().executor(Runnable::run).expireAfterAccess(KEPT_FOR).build();

  /** Whole runs by their keys. An empty one is marked for a fetch, or was left out of it. */
  private final Cache<String, List<Entry>> fetched =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(CHARACTERS_KEPT)
          .weigher(ReadAhead::characters)
          .expireAfterWrite(KEPT_FOR)
          .build();

  /** The keys in order, and the places of those that have not been fetched for this listing. */
  private record Listing(List<String> keys, Map<String, Integer> unfetched) {}

  ReadAhead(Database database, Backlog backlog) {
    this.database = database;
    this.backlog = backlog;
  }

  /** Takes note that a subscriber is about to read these runs. */
  void expect(String subscriber, List<Owed> runs) {
    Listing listing = new Listing(new ArrayList<>(), new ConcurrentHashMap<>());
    for (Owed run : runs) {
      String key = Tables.key(run.tenant(), run.run());
      listing.unfetched().put(key, listing.keys().size());
      listing.keys().add(key);
    }
    listings.put(subscriber, listing);
  }

  void forget(String key) {
    fetched.invalidate(key);
  }

  /** All of a run's entries, or empty if the run needs a read of its own. */
  Optional<List<Entry>> read(String key) throws SQLException {
    if (known(key).isEmpty()) {
      for (Map.Entry<String, Listing> listed : listings.asMap().entrySet()) {
        if (listed.getValue().unfetched().containsKey(key)) {
          fetchFrom(key, listings.getIfPresent(listed.getKey()));
        }
      }
    }
    return known(key);
  }

  private Optional<List<Entry>> known(String key) {
    return Optional.ofNullable(fetched.getIfPresent(key)).filter(entries -> !entries.isEmpty());
  }

  private synchronized void fetchFrom(String key, @Nullable Listing listing) throws SQLException {
    Integer place = listing == null ? null : listing.unfetched().get(key);
    if (listing == null || place == null || known(key).isPresent()) {
      return;
    }
    List<String> keys =
        listing.keys().subList(place, listing.keys().size()).stream()
            .limit(EntryTables.RUNS_AT_ONCE)
            .filter(listing.unfetched()::containsKey)
            .toList();
    keys.forEach(marked -> fetched.put(marked, List.of()));
    // DuckDB lacks the end of a run that is in the backlog.
    keys.stream().filter(marked -> backlog.lastOf(marked) > 0).forEach(this::forget);
    try (Connection connection = database.connection()) {
      List<Optional<List<Entry>>> found = EntryTables.readFirstOf(connection, keys);
      for (int at = 0; at < found.size(); at++) {
        fetched.asMap().replace(keys.get(at), found.get(at).orElse(List.of()));
        listing.unfetched().remove(keys.get(at));
      }
    }
  }

  private static int characters(String key, List<Entry> entries) {
    long bodies = entries.stream().mapToLong(entry -> entry.body().length()).sum();
    return (int) Math.min(key.length() + bodies, Integer.MAX_VALUE);
  }
}
