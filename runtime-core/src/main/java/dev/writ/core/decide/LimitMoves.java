package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.CallInput.Proceed;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Outcome;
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
   * A call that is held looks again after pauses that grow from the first to the second. Nothing
   * tells it when another run gives something back.
   */
  private static final Duration SOONEST = Duration.ofSeconds(1);

  private static final Duration LATEST = Duration.ofHours(1);

  /** An unpause wakes the call, which only looks for itself in case that was cut short. */
  private static final int PAUSE_PATIENCE = 8;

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
    Instant recheck = recheck(c, heldFor(c).multipliedBy(PAUSE_PATIENCE));
    return Move.record(
        new CallEvent.Held(
            c.call.id(),
            Wait.Kind.PAUSE,
            c.nextWaitId(),
            "It is held by " + input.standing().pause(),
            null,
            recheck,
            List.of(),
            null));
  }

  static Move holdForRoom(CallMoves c, Proceed input) {
    Standing standing = input.standing();
    // What others give back cannot help a call that has a whole window's worth before it.
    boolean isFarBack =
        standing.uses().stream()
            .anyMatch(use -> use.waits() && use.ahead().add(use.amount()).compareTo(use.max()) > 0);
    Instant room = standing.room();
    Instant recheck = recheck(c, isFarBack && room != null ? LATEST : heldFor(c));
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

  private static Duration heldFor(CallMoves c) {
    return Duration.between(c.state.reservations().heldSince(c.call.id()).orElse(c.now), c.now);
  }

  private static Instant recheck(CallMoves c, Duration pause) {
    return c.now
        .plus(Collections.min(List.of(Collections.max(List.of(pause, SOONEST)), LATEST)))
        .truncatedTo(ChronoUnit.MILLIS);
  }
}
