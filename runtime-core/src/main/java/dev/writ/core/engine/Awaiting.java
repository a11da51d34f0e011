package dev.writ.core.engine;

import dev.writ.core.state.RunState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One caller's wait for a run to come to rest. */
record Awaiting(RunDriver driver, @Nullable Duration timeout) {
  /**
   * A timer that is due this soon, such as a back-off, is part of the run's work and is waited for.
   */
  private static final Duration SOON = Duration.ofSeconds(30);

  /** How late a timer may be before the host's clock is taken to be standing still. */
  private static final Duration SLACK = Duration.ofSeconds(5);

  Run await() {
    Deadline deadline = Deadline.after(timeout);
    driver.inBackground(driver::catchUp);
    return driver.locked(
        () -> {
          if (driver.lock().isInListener()) {
            throw new WritException(
                ErrorCode.INVALID_USE, "A listener cannot await the run that it is hearing about.");
          }
          try {
            do {
              awaitRest(deadline);
            } while (awaitTimer(deadline));
          } catch (InterruptedException e) {
            throw RunLock.interrupted(e);
          }
          return driver.snapshot();
        });
  }

  private void awaitRest(Deadline deadline) throws InterruptedException {
    if (!driver
        .lock()
        .await(
            () ->
                driver.engine().isClosing()
                    || driver.setbacks().verdict().isPresent()
                    || driver.isAtRest(),
            deadline)) {
      throw new WritException(
          ErrorCode.TIMEOUT,
          "Run " + driver.key() + " is still going after " + timeout + ". It was not cancelled.");
    }
    driver.engine().checkOpen();
    driver
        .setbacks()
        .verdict()
        .ifPresent(
            error -> {
              throw new WritException(error.code(), error.failure().message(), error);
            });
  }

  /** Returns whether the run has moved on. */
  private boolean awaitTimer(Deadline deadline) throws InterruptedException {
    RunState state = driver.state();
    Optional<Duration> left =
        state.openWaits().stream()
            .filter(wait -> wait.kind().equals(Wait.Kind.TIMER))
            .map(wait -> Duration.between(driver.engine().settings().now(), wait.expires()))
            .min(Comparator.naturalOrder())
            .filter(time -> time.compareTo(SOON) <= 0);
    long seen = driver.changes();
    return left.isPresent()
        && state.status() == RunStatus.WAITING
        && driver
            .lock()
            .await(
                () -> driver.engine().isClosing() || driver.changes() != seen,
                Deadline.after(
                    Duration.ofNanos(
                        Math.min(deadline.nanosLeft(), left.get().plus(SLACK).toNanos()))));
  }
}
