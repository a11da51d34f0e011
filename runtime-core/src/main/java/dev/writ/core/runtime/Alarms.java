package dev.writ.core.runtime;

import dev.writ.error.WritException;
import dev.writ.run.RunIndex;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wakes runs at times on the host's clock. The times are in the journal, so none is lost in a
 * restart. Only those that are near are held in memory, and the journal's index is searched for the
 * others as they come near. Without an index, or a runtime that may take up any run, all are held.
 */
final class Alarms {
  private static final Logger LOG = LoggerFactory.getLogger(Alarms.class);

  /** The clock is read at least this often, since it can jump and the timer's own cannot. */
  private static final Duration NEAR = Duration.ofMinutes(1);

  private static final Duration SEARCH_INTERVAL = Duration.ofSeconds(10);
  private static final Instant NEVER = Instant.parse("9999-12-31T00:00:00Z");

  private final Engine engine;
  private final Map<RunKey, Alarm> alarms = new ConcurrentHashMap<>();
  private volatile boolean searching;

  private record Alarm(Instant time, Future<?> timer) {}

  Alarms(Engine engine) {
    this.engine = engine;
  }

  /** How far ahead a runtime that starts must know of timers. */
  Instant horizon() {
    return engine.index().isKept() ? engine.settings().now().plus(NEAR) : NEVER;
  }

  /** Sets the alarms of these runs, and begins to search for others. A cluster sweeps instead. */
  void start(List<RunSummary> near) {
    near.forEach(this::remind);
    searching = engine.index().isKept() && engine.cluster().isEmpty();
    if (searching) {
      engine.workers().later(SEARCH_INTERVAL, () -> search(Set.of()));
    }
  }

  /** A run that was woken and has not changed, such as a damaged one, is not woken again. */
  private void search(Set<RunSummary> woken) {
    Set<RunSummary> overdue = woken;
    try {
      RunQuery due = RunQuery.all().dueBy(engine.settings().now());
      List<RunSummary> runs = engine.index().list(RunQuery.all().dueBy(horizon()));
      runs.stream()
          .filter(run -> !woken.contains(run) && !engine.recovery().isPending(RunKey.of(run)))
          .forEach(this::remind);
      overdue = runs.stream().filter(due::matches).collect(Collectors.toSet());
    } catch (WritException e) {
      engine.checkOpen();
      LOG.warn("Could not search for runs that are due: {}", e.getMessage());
    } finally {
      Set<RunSummary> known = overdue;
      engine.workers().later(SEARCH_INTERVAL, () -> search(known));
    }
  }

  /** Sets an alarm from a summary. That may be out of date, so an earlier alarm stays. */
  void remind(RunSummary run) {
    RunKey key = RunKey.of(run);
    run.index()
        .flatMap(RunIndex::wake)
        .filter(time -> engine.cluster().isEmpty() && isHeld(time))
        .ifPresent(
            time ->
                alarms.compute(
                    key,
                    (unused, old) ->
                        old != null && old.time().isBefore(time) ? old : replace(key, old, time)));
  }

  void set(RunKey key, Optional<Instant> time) {
    alarms.compute(key, (unused, old) -> replace(key, old, time.filter(this::isHeld).orElse(null)));
  }

  private boolean isHeld(Instant time) {
    return !searching || !time.isAfter(engine.settings().now().plus(NEAR));
  }

  private @Nullable Alarm replace(RunKey key, @Nullable Alarm old, @Nullable Instant time) {
    if (old != null && old.time().equals(time)) {
      return old;
    } else if (old != null) {
      old.timer().cancel(false);
    }
    return time == null ? null : arm(key, time);
  }

  private Alarm arm(RunKey key, Instant time) {
    Duration left = Duration.between(engine.settings().now(), time);
    return new Alarm(
        time,
        engine.workers().after(left.compareTo(NEAR) < 0 ? left : NEAR, () -> ring(key, time)));
  }

  private void ring(RunKey key, Instant time) {
    if (engine.settings().now().isBefore(time)) {
      alarms.computeIfPresent(
          key, (unused, alarm) -> alarm.time().equals(time) ? arm(key, time) : alarm);
    } else if (engine.isInUse(key)) {
      // Somebody may be awaiting the run, and it is in memory already.
      wake(key, time);
    } else {
      engine.workers().queueWakeUp(key.tenant(), () -> wake(key, time));
    }
  }

  /** The alarm stays until now, so that a search does not set it again while its run queues. */
  private void wake(RunKey key, Instant time) {
    alarms.computeIfPresent(key, (unused, alarm) -> alarm.time().equals(time) ? null : alarm);
    engine.with(key, loop -> loop.inBackground(loop::advance));
  }
}
