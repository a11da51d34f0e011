package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.state.History;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.spi.Meter;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Wakes the calls that this runtime has held, when they can go on sooner than their journals say.
 * It only saves time: a call that it forgets, as in a restart, looks for itself. Thread-safe.
 *
 * <p>Other nodes give room back too, so it reads the store to see whether the first call of each
 * queue fits. It reads less often the longer a queue has stood still, and records nothing.
 */
final class Holds {
  private static final Duration SOONEST = Duration.ofMillis(50);
  private static final Duration LATEST = Duration.ofMinutes(1);

  private final Engine engine;
  private final Map<Meter, NavigableMap<Place, Waiter>> queues = new ConcurrentHashMap<>();

  /** Calls can have the same time, so it also names the call. */
  private record Place(Instant time, String call) implements Comparable<Place> {
    @Override
    public int compareTo(Place other) {
      return Comparator.comparing(Place::time).thenComparing(Place::call).compare(this, other);
    }
  }

  private record Waiter(RunKey run, String waitId, LimitUse use, Instant recheck) {}

  Holds(Engine engine) {
    this.engine = engine;
  }

  /** Takes note of a hold that may have been committed. */
  void follow(RunKey run, CallEvent.Held held) {
    if (held.kind().equals(Wait.Kind.PAUSE)) {
      engine.workers().run(() -> wakeIfUnpaused(run, held));
    }
    for (LimitUse use : held.limits().stream().filter(LimitUse::waits).toList()) {
      queues.compute(
          new Meter(run.tenant(), use.limit(), use.key()),
          (meter, known) -> {
            NavigableMap<Place, Waiter> queue =
                known == null ? new ConcurrentSkipListMap<>() : known;
            queue.put(
                new Place(requireNonNull(held.place()), run.id() + " " + held.id()),
                new Waiter(run, held.waitId(), use, held.recheck()));
            if (known == null) {
              watch(meter, queue, SOONEST);
            }
            return queue;
          });
    }
  }

  /** An unpause that came between the call's look and its commit did not find the run waiting. */
  private void wakeIfUnpaused(RunKey run, CallEvent.Held held) {
    boolean paused = false;
    try {
      paused =
          engine.standings().pauses().now(run.tenant()).selectors().values().stream()
              .anyMatch(held.reason()::endsWith);
    } catch (WritException expected) {
      // The call looks for itself.
    }
    if (!paused) {
      wake(run, held.waitId());
    }
  }

  private void watch(Meter meter, NavigableMap<Place, Waiter> queue, Duration pause) {
    engine
        .workers()
        .later(
            pause,
            () -> {
              Duration next = Collections.min(List.of(pause.plus(pause.dividedBy(8)), LATEST));
              try {
                next = wakeThoseThatFit(queue) ? SOONEST : next;
              } finally {
                if (queues.computeIfPresent(meter, (unused, left) -> left.isEmpty() ? null : left)
                    != null) {
                  watch(meter, queue, next);
                }
              }
            });
  }

  /** Returns whether any did. A call whose own time has come is left to its alarm. */
  private boolean wakeThoseThatFit(NavigableMap<Place, Waiter> queue) {
    boolean moved = false;
    for (Map.Entry<Place, Waiter> first = queue.firstEntry();
        first != null;
        first = queue.firstEntry()) {
      Waiter waiter = first.getValue();
      Instant now = engine.settings().now();
      if (waiter.recheck().isAfter(now)) {
        if (!fits(waiter, first.getKey(), now)) {
          break;
        }
        wake(waiter.run(), waiter.waitId());
        moved = true;
      }
      queue.remove(first.getKey(), waiter);
    }
    return moved;
  }

  private boolean fits(Waiter waiter, Place place, Instant now) {
    Tenant tenant = waiter.run().tenant();
    Meter.Reading queue = engine.standings().queue(tenant, waiter.use(), place.time());
    BigDecimal used =
        engine.standings().used(tenant, waiter.use(), now.truncatedTo(ChronoUnit.MILLIS));
    return !waiter.use().finding(used, queue.total().subtract(queue.recent())).waits();
  }

  private void wake(RunKey run, String waitId) {
    engine
        .workers()
        .queueWakeUp(
            run.tenant(),
            () -> {
              Optional<Failure> failure =
                  engine.with(run, loop -> loop.inBackground(() -> endHold(loop, waitId)));
              if (failure.filter(why -> why.code().equals(ErrorCode.STORE_CONFLICT)).isPresent()) {
                wake(run, waitId);
              } else if (StoreBackoff.isOutage(failure)) {
                engine.workers().later(StoreBackoff.RETRY, () -> wake(run, waitId));
              }
            });
  }

  /**
   * It commits at once. If a rival then takes the room, the end of the hold is not lost with the
   * intent.
   */
  private static void endHold(RunLoop loop, String waitId) {
    if (loop.exists()) {
      loop.answers().recheckHolds(wait -> wait.id().equals(waitId));
      loop.advance();
      loop.committed(History::head);
    }
  }
}
