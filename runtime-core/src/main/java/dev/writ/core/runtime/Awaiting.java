package dev.writ.core.runtime;

import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.WaitState;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One caller's wait for a run to come to rest, after which the caller gets a view of it. */
public record Awaiting<T>(RunLoop loop, @Nullable Duration timeout, Function<History, T> view) {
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

  public T await() {
    Deadline deadline = Deadline.after(timeout);
    if (loop.locked(loop.lock::isInListener)) {
      throw new WritException(
          ErrorCode.INVALID_USE, "A listener cannot await the run that it is hearing about.");
    } else if (loop.engine.cluster().isPresent()) {
      return watch(deadline);
    }
    loop.inBackground(loop::catchUp);
    return loop.locked(
        () -> {
          do {
            awaitRest(deadline);
          } while (awaitTimer(deadline));
          return loop.committed(view);
        });
  }

  private void awaitRest(Deadline deadline) {
    if (!until(() -> loop.backoff.verdict().isPresent() || loop.isAtRest(), deadline)) {
      throw timedOut();
    }
    loop.engine.checkOpen();
    loop.backoff.throwVerdict();
  }

  /** Returns whether the run has moved on. */
  private boolean awaitTimer(Deadline deadline) {
    long seen = loop.changes();
    Optional<Duration> left = timerDueSoon(loop.state());
    return loop.changes() != seen
        || (left.isPresent()
            && until(
                () -> loop.changes() != seen, within(deadline, left.get().plus(SLACK).toNanos())));
  }

  /** Follows the run in the journal, wherever it is executed, and does nothing to it. */
  private T watch(Deadline deadline) {
    int failures = 0;
    for (long pause = FIRST_POLL_NANOS; ; pause = Math.min(2 * pause, LAST_POLL_NANOS)) {
      Deadline next = within(deadline, pause);
      try {
        Optional<T> run = loop.locked(() -> look(deadline, next));
        if (run.isPresent()) {
          return run.get();
        }
        loop.locked(loop::refresh);
        failures = 0;
      } catch (WritException e) {
        if (!e.code().equals(ErrorCode.STORE_FAILED) || ++failures > FAILED_POLLS_TOLERATED) {
          throw e;
        }
      }
    }
  }

  /** The run if the wait is over. Otherwise it waits until the next poll, or a turn here ends. */
  private Optional<T> look(Deadline deadline, Deadline nextPoll) {
    loop.engine.checkOpen();
    RunState state = loop.state();
    boolean wasAtRest = loop.isAtRest();
    if (wasAtRest
        && state.status() != RunStatus.RUNNING
        && (timerDueSoon(state).isEmpty() || deadline.nanosLeft() <= 0)) {
      return Optional.of(loop.committed(view));
    } else if (deadline.nanosLeft() <= 0) {
      throw timedOut();
    }
    long seen = loop.changes();
    until(() -> loop.isAtRest() && (!wasAtRest || loop.changes() != seen), nextPoll);
    return Optional.empty();
  }

  private Optional<Duration> timerDueSoon(RunState state) {
    Stream<Instant> timer =
        state.waits().expiring().stream()
            .filter(wait -> wait.kind().equals(Wait.Kind.TIMER))
            .limit(1)
            .map(WaitState::expires);
    return Stream.concat(timer, state.lookUps().next(true).stream())
        .min(Comparator.naturalOrder())
        .map(due -> Duration.between(loop.engine.settings().now(), due))
        .filter(time -> time.compareTo(SOON) <= 0 && state.status() == RunStatus.WAITING);
  }

  /** Returns false if the deadline comes before the condition holds or the runtime closes. */
  private boolean until(BooleanSupplier condition, Deadline deadline) {
    try {
      return loop.lock.await(() -> loop.engine.isClosing() || condition.getAsBoolean(), deadline);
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
        "Run " + loop.key + " is still going after " + timeout + ". It was not cancelled.");
  }
}
