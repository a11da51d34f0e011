package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.CallInput.Proceed;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Outcome;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.Ruling;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.run.Wait;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;

/** The moves of a call that meets a limit or a pause. */
final class LimitMoves {

  /**
   * A call that waits for room looks again after pauses that grow from the first to the second, in
   * case the runtime that would have woken it has stopped.
   */
  private static final Duration SOONEST = Duration.ofSeconds(1);

  private static final Duration LATEST = Duration.ofHours(1);

  /** An unpause wakes the call, which only looks for itself in case that was cut short. */
  private static final Duration LATEST_IN_A_PAUSE = Duration.ofDays(1);

  private LimitMoves() {}

  static CallEvent said(CallMoves c, Standing standing) {
    return new CallEvent.Limited(c.call.id(), standing.ruling(), standing.uses(), false);
  }

  static Move deny(CallMoves c, Proceed input) {
    String told = input.standing().ruling().denial(c.call.tool());
    Failure why =
        new Failure(
            ErrorCode.DENIED, (told + "\n" + input.standing().figures(LimitUse::isOver)).strip());
    return Move.record(
        said(c, input.standing()),
        new CallEvent.Settled(c.call.id(), Outcome.failed(why, told, false)));
  }

  /** A dry run counts the call for itself, and goes on where a live run would ask or wait. */
  static Move simulate(CallMoves c, Proceed input) {
    Standing standing = input.standing();
    CallEvent result =
        new CallEvent.Settled(c.call.id(), requireNonNull(input.prepared().standIn()));
    if (standing.ruling().decision() == Ruling.Decision.DENY) {
      return deny(c, input);
    }
    return standing.limits().isEmpty()
        ? Move.record(result)
        : Move.record(said(c, standing), result);
  }

  static Move holdForPause(CallMoves c, Proceed input) {
    Standing standing = input.standing();
    boolean hasQueues = standing.uses().stream().anyMatch(use -> use.over() == Limit.Over.WAIT);
    return Move.record(
        new CallEvent.Held(
            c.call.id(),
            Wait.Kind.PAUSE,
            c.nextWaitId(),
            "It is held by " + standing.pause(),
            null,
            recheck(c, LATEST, LATEST_IN_A_PAUSE),
            List.of(),
            hasQueues ? standing.place() : null));
  }

  static Move holdForRoom(CallMoves c, Proceed input) {
    Standing standing = input.standing();
    // A call with a whole window's worth before it must wait for that, unless those are estimates.
    boolean isFarBack =
        standing.uses().stream()
            .filter(use -> use.waits() && use.counter().isEmpty())
            .anyMatch(use -> use.ahead().add(use.amount()).compareTo(use.max()) > 0);
    Instant room = standing.room();
    Instant recheck = recheck(c, isFarBack && room != null ? LATEST : SOONEST, LATEST);
    return Move.record(
        new CallEvent.Held(
            c.call.id(),
            Wait.Kind.LIMIT,
            c.nextWaitId(),
            standing.figures(LimitUse::waits),
            room,
            room != null && room.isBefore(recheck) ? room : recheck,
            standing.uses(),
            standing.place()));
  }

  /** After as long again as the call has been held, within these bounds. */
  private static Instant recheck(CallMoves c, Duration soonest, Duration latest) {
    Duration held =
        Duration.between(c.state.reservations().heldSince(c.call.id()).orElse(c.now), c.now);
    return c.now
        .plus(Collections.min(List.of(Collections.max(List.of(held, soonest)), latest)))
        .truncatedTo(ChronoUnit.MILLIS);
  }
}
