package dev.writ.core.runtime;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;

/**
 * Wakes runs at times on the host's clock. The times are in the journal, so none is lost in a
 * restart.
 */
final class Alarms {
  /** The clock is read this often, since it can jump and the timer's own cannot. */
  private static final Duration LONGEST_SLEEP = Duration.ofMinutes(1);

  private final Settings settings;
  private final Workers workers;
  private final Map<RunKey, Alarm> alarms = new ConcurrentHashMap<>();

  private record Alarm(Instant time, Future<?> timer) {}

  Alarms(Settings settings, Workers workers) {
    this.settings = settings;
    this.workers = workers;
  }

  void set(RunKey key, Optional<Instant> time, Runnable wake) {
    alarms.compute(
        key,
        (unused, old) -> {
          if (old != null && time.equals(Optional.of(old.time()))) {
            return old;
          } else if (old != null) {
            old.timer().cancel(false);
          }
          return time.map(at -> arm(key, at, wake)).orElse(null);
        });
  }

  private Alarm arm(RunKey key, Instant time, Runnable wake) {
    Duration left = Duration.between(settings.now(), time);
    return new Alarm(
        time,
        workers.after(
            left.compareTo(LONGEST_SLEEP) < 0 ? left : LONGEST_SLEEP,
            () -> {
              boolean due = !settings.now().isBefore(time);
              alarms.computeIfPresent(
                  key,
                  (unused, alarm) ->
                      !alarm.time().equals(time) ? alarm : due ? null : arm(key, time, wake));
              if (due) {
                wake.run();
              }
            }));
  }
}
