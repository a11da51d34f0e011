package dev.writ.core.engine;

import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Commits the events that nothing else has by then. Used under the run's lock. */
final class LazyCommit {
  /** Until a write's outcome is durable, a crash puts that write in doubt. */
  private static final Duration AFTER_A_WRITE = Duration.ofMillis(5);

  /** Anything else is only executed again, and a commit holds the run up for milliseconds. */
  private static final Duration OTHERWISE = Duration.ofMillis(50);

  private final RunDriver driver;
  private @Nullable Future<?> timer;
  private boolean isUrgent;
  private long generation;

  LazyCommit(RunDriver driver) {
    this.driver = driver;
  }

  void schedule(boolean urgent) {
    if (timer != null && (isUrgent || !urgent)) {
      return;
    }
    cancel();
    long mine = generation;
    isUrgent = urgent;
    timer =
        driver
            .engine()
            .workers()
            .after(
                urgent ? AFTER_A_WRITE : OTHERWISE,
                () ->
                    driver.inBackground(
                        () -> {
                          // A timer that fired while another commit held the lock has nothing left
                          // to do.
                          if (generation == mine) {
                            driver.commit();
                          }
                        }));
  }

  void cancel() {
    generation++;
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }
}
