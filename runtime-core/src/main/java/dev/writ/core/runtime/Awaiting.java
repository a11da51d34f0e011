package dev.writ.core.runtime;

import dev.writ.core.state.CallState;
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

  /**
   * How long a run that a step awaits may stand still in a cluster before this node takes a turn of
   * it.
   */
  private static final Duration STANDING_STILL = Duration.ofSeconds(2);

  public T await() {
    Deadline deadline = Deadline.after(timeout);
    RunningSteps steps = loop.commands.steps();
    boolean nested = loop.engine.workers().isOwnThread();
    if (nested) {
      loop.inBackground(steps::awaitedByStep);
    }
    try {
      while (true) {
        Seen<T> seen = loop.engine.cluster().isPresent() ? watch(deadline, nested) : rest(deadline);
        // A listener may answer the wait that it hears about.
        loop.engine.listeners().awaitDelivery(loop.key, deadline);
        if (loop.locked(loop::changes) == seen.changes() || deadline.nanosLeft() <= 0) {
          return seen.view();
        }
      }
    } finally {
      if (nested) {
        loop.inBackground(steps::noLongerAwaitedByStep);
      }
    }
  }

  private record Seen<T>(long changes, T view) {}

  private Seen<T> see() {
    return new Seen<>(loop.changes(), loop.committed(view));
  }

  private Seen<T> rest(Deadline deadline) {
    loop.inBackground(loop::catchUp);
    return loop.locked(
        () -> {
          do {
            awaitRest(deadline);
          } while (awaitTimer(deadline));
          return see();
        });
  }

  private void awaitRest(Deadline deadline) {
    if (!until(() -> loop.backoff.verdict().isPresent() || !loop.isDriving(), deadline)) {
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

  /**
   * Follows the run in the journal, wherever it is executed, and does nothing to it unless a step
   * is waiting.
   */
  private Seen<T> watch(Deadline deadline, boolean nested) {
    int failures = 0;
    Deadline stalled = Deadline.after(STANDING_STILL);
    for (long pause = FIRST_POLL_NANOS; ; pause = Math.min(2 * pause, LAST_POLL_NANOS)) {
      Deadline next = within(deadline, pause);
      try {
        Optional<Seen<T>> run = loop.locked(() -> look(deadline, next));
        if (run.isPresent()) {
          return run.get();
        }
        if (loop.locked(loop::refresh)) {
          stalled = Deadline.after(STANDING_STILL);
        } else if (nested && stalled.nanosLeft() <= 0 && loop.locked(this::needsTurn)) {
          // Every turn that the dispatcher can give may be held by a run that awaits another.
          stalled = Deadline.after(STANDING_STILL);
          loop.engine
              .workers()
              .runNow(() -> loop.engine.cluster().orElseThrow().takeExtraTurn(loop.key));
        }
        failures = 0;
      } catch (WritException e) {
        if (!e.code().equals(ErrorCode.STORE_FAILED) || ++failures > FAILED_POLLS_TOLERATED) {
          throw e;
        }
      }
    }
  }

  /** Whether the run could go on, and taking it from a node that has it would cut no call short. */
  private boolean needsTurn() {
    RunState state = loop.state();
    return loop.engine.settings().autoResume()
        && !loop.ownership.hasTurn()
        && (state.status() == RunStatus.RUNNING
            || state.nextExpiry().filter(loop.engine.settings().now()::isAfter).isPresent())
        && state.calls().all().stream()
            .noneMatch(call -> call.phase() == CallState.Phase.IN_FLIGHT);
  }

  /** The run if the wait is over. Otherwise it waits until the next poll, or a turn here ends. */
  private Optional<Seen<T>> look(Deadline deadline, Deadline nextPoll) {
    loop.engine.checkOpen();
    RunState state = loop.state();
    boolean wasAtRest = !loop.isDriving();
    if (wasAtRest
        && state.status() != RunStatus.RUNNING
        && (timerDueSoon(state).isEmpty() || deadline.nanosLeft() <= 0)) {
      return Optional.of(see());
    } else if (deadline.nanosLeft() <= 0) {
      throw timedOut();
    }
    long seen = loop.changes();
    until(() -> !loop.isDriving() && (!wasAtRest || loop.changes() != seen), nextPoll);
    return Optional.empty();
  }

  private Optional<Duration> timerDueSoon(RunState state) {
    Stream<Instant> timer =
        state.waits().expiring().stream()
            .filter(wait -> wait.kind().equals(Wait.Kind.TIMER) || hasRoomSoon(wait))
            .limit(1)
            .map(WaitState::due);
    return Stream.concat(timer, state.lookUps().next(true).stream())
        .min(Comparator.naturalOrder())
        .map(due -> Duration.between(loop.engine.settings().now(), due))
        .filter(time -> time.compareTo(SOON) <= 0 && state.status() == RunStatus.WAITING);
  }

  private boolean hasRoomSoon(WaitState wait) {
    return wait.kind().equals(Wait.Kind.LIMIT)
        && wait.expires() != null
        && !wait.expires().isAfter(loop.engine.settings().now().plus(SOON));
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
