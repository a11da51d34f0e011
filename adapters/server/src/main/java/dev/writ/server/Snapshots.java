package dev.writ.server;

import dev.writ.Runs;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The last few large runs that were read. Without them, each page of a run with 10,000 steps would
 * read and verify its whole journal. One is used only while the store's summary shows no later
 * event.
 */
final class Snapshots {
  private static final int LARGE = 1000;
  private static final int KEPT = 4;

  private final Map<Key, SoftReference<Kept>> kept = new LinkedHashMap<>(16, 0.75f, true);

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
    Optional<Kept> known = find(key).filter(earlier -> earlier.isCurrent(runs));
    if (known.isPresent()) {
      return known.get().run();
    }
    forget(key);
    Run run = runs.run(id);
    List<Event> events = run.events();
    // A run that is executing is in memory anyway, and can have many events within a millisecond.
    if (events.size() >= LARGE && run.status() != RunStatus.RUNNING) {
      keep(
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

  private synchronized Optional<Kept> find(Key key) {
    return Optional.ofNullable(kept.get(key)).map(SoftReference::get);
  }

  private synchronized void forget(Key key) {
    kept.remove(key);
  }

  private synchronized void keep(Key key, Kept run) {
    kept.put(key, new SoftReference<>(run));
    if (kept.size() > KEPT) {
      kept.remove(kept.keySet().iterator().next());
    }
  }
}
