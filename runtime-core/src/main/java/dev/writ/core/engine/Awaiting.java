package dev.writ.core.engine;

import dev.writ.core.state.RunState;
import dev.writ.core.state.WaitState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One caller's wait for a run to come to rest. */
record Awaiting(RunDriver driver, @Nullable Duration timeout) {
  /**
   * A timer that is due this soon, such as a back-off, is part of the run's work and is waited for.
   */
  private static final Duration SOON = Duration.ofSeconds(30);

  /** How late a timer may be before the host's clock is taken to be standing still. */
  private static final Duration SLACK = Duration.ofSeconds(5);

  /** How often the journal is read for a run that another node may be executing. */
  private static final long FIRST_POLL_NANOS = Duration.ofMillis(10).toNanos();

  private static final long LAST_POLL_NANOS = Duration.ofMillis(500).toNanos();
  private static final int FAILED_POLLS_TOLERATED = 2;

  Run await() {
    Deadline deadline = Deadline.after(timeout);
    if (driver.locked(driver.lock()::isInListener)) {
      throw new WritException(
          ErrorCode.INVALID_USE, "A listener cannot await the run that it is hearing about.");
    } else if (driver.engine().cluster().isPresent()) {
      return watch(deadline);
    }
    driver.inBackground(driver::catchUp);
    return driver.locked(
        () -> {
          do {
            awaitRest(deadline);
          } while (awaitTimer(deadline));
          return driver.snapshot();
        });
  }

  private void awaitRest(Deadline deadline) {
    if (!until(() -> driver.setbacks().verdict().isPresent() || driver.isAtRest(), deadline)) {
      throw timedOut();
    }
    driver.engine().checkOpen();
    driver.setbacks().throwVerdict();
  }

  /** Returns whether the run has moved on. */
  private boolean awaitTimer(Deadline deadline) {
    Optional<Duration> left = timerDueSoon(driver.state());
    long seen = driver.changes();
    return left.isPresent()
        && until(
            () -> driver.changes() != seen, within(deadline, left.get().plus(SLACK).toNanos()));
  }

  /** Follows the run in the journal, wherever it is executed, and does nothing to it. */
  private Run watch(Deadline deadline) {
    int failures = 0;
    for (long pause = FIRST_POLL_NANOS; ; pause = Math.min(2 * pause, LAST_POLL_NANOS)) {
      Deadline next = within(deadline, pause);
      try {
        Optional<Run> run = driver.locked(() -> look(deadline, next));
        if (run.isPresent()) {
          return run.get();
        }
        driver.locked(driver::refresh);
        failures = 0;
      } catch (WritException e) {
        if (!e.code().equals(ErrorCode.STORE_FAILED) || ++failures > FAILED_POLLS_TOLERATED) {
          throw e;
        }
      }
    }
  }

  /** The run if the wait is over. Otherwise it waits until the next poll, or a turn here ends. */
  private Optional<Run> look(Deadline deadline, Deadline nextPoll) {
    driver.engine().checkOpen();
    RunState state = driver.state();
    boolean atRest = driver.isAtRest() && state.status() != RunStatus.RUNNING;
    if (atRest && (timerDueSoon(state).isEmpty() || deadline.nanosLeft() <= 0)) {
      return Optional.of(driver.snapshot());
    } else if (deadline.nanosLeft() <= 0) {
      throw timedOut();
    }
    long seen = driver.changes();
    boolean wasAtRest = driver.isAtRest();
    until(() -> driver.isAtRest() && (!wasAtRest || driver.changes() != seen), nextPoll);
    return Optional.empty();
  }

  private Optional<Duration> timerDueSoon(RunState state) {
    return Stream.concat(
            state.openWaits().stream()
                .filter(wait -> wait.kind().equals(Wait.Kind.TIMER))
                .map(WaitState::expires),
            state.lookUps().pending().stream())
        .map(due -> Duration.between(driver.engine().settings().now(), due))
        .min(Comparator.naturalOrder())
        .filter(time -> time.compareTo(SOON) <= 0 && state.status() == RunStatus.WAITING);
  }

  /** Returns false if the deadline comes before the condition holds or the runtime closes. */
  private boolean until(BooleanSupplier condition, Deadline deadline) {
    try {
      return driver
          .lock()
          .await(() -> driver.engine().isClosing() || condition.getAsBoolean(), deadline);
    } catch (InterruptedException e) {
      throw RunLock.interrupted(e);
    }
  }

  private static Deadline within(Deadline deadline, long nanos) {
    return Deadline.after(Duration.ofNanos(Math.min(deadline.nanosLeft(), nanos)));
  }

  private WritException timedOut() {
    return new WritException(
        ErrorCode.TIMEOUT,
        "Run " + driver.key() + " is still going after " + timeout + ". It was not cancelled.");
  }
}
