package dev.writ.server;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.Runs;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import java.time.Instant;
import java.util.List;

/**
 * A few of the large runs that were read. Without them, each page of a run with 10,000 steps would
 * read and verify its whole journal. One is used only while the store's summary shows no later
 * event.
 */
final class Snapshots {
  private static final int LARGE = 1000;
  private static final int KEPT = 4;

  private final Cache<Key, Kept> kept =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(KEPT).softValues().build();

  private record Key(Tenant tenant, RunId id) {}

  private record Kept(Run run, RunSummary summary) {
    boolean isCurrent(Runs runs) {
      Instant started = summary.started();
      return runs.list(
              RunQuery.all()
                  .flow(run.flow())
                  .startedSince(started)
                  .startedBefore(started.plusMillis(1)))
          .contains(summary);
    }
  }

  Run read(Runs runs, Tenant tenant, RunId id) {
    Key key = new Key(tenant, id);
    Kept known = kept.getIfPresent(key);
    if (known != null && known.isCurrent(runs)) {
      return known.run();
    }
    kept.invalidate(key);
    Run run = runs.run(id);
    List<Event> events = run.events();
    // A run that is executing is in memory anyway, and can have many events within a millisecond.
    if (events.size() >= LARGE && run.status() != RunStatus.RUNNING) {
      kept.put(
          key,
          new Kept(
              run,
              RunSummary.of(
                  tenant,
                  id,
                  run.flow(),
                  run.status(),
                  events.get(0).time(),
                  events.get(events.size() - 1).time())));
    }
    return run;
  }
}
