package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.CallInput.Proceed;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallEvent.Loss;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.ProcessName;
import dev.writ.core.event.RunEvent;
import dev.writ.core.state.Dispatch;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.run.Wait;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The moves of a dispatch that brought no result: it was lost, turned away, or cut short. */
final class LossMoves {
  private LossMoves() {}

  /**
   * Records a dispatch that the run's original may have made, so that the write is looked up or
   * held in doubt like any lost one.
   */
  static Move suspectOriginal(CallMoves c, Proceed input) {
    int number = c.call.dispatches() + 1;
    return Move.record(
        new CallEvent.Intent(
            c.call.id(),
            number,
            ProcessName.original(c.host.generation()),
            c.reservation(input),
            input.standing().uses()),
        new CallEvent.Lost(
            c.call.id(),
            number,
            Loss.UNATTENDED,
            false,
            "This store was restored from a copy, and the run may have made this write after the copy was taken. Reconcile the write, or release the run if it made none.",
            null));
  }

  static Move backOff(CallMoves c, CallInput.Reported input) {
    boolean billed = input.report() instanceof Report.Unknown && c.call.spendsTokens();
    Instant until =
        c.now
            .plus(BackOff.inOutage(c.call, c.backOffs(), CallFacts.retryAfter(input), billed))
            .truncatedTo(ChronoUnit.MILLIS);
    return Move.record(
        lostToOutage(c, input),
        c.open(
            Wait.Kind.TIMER,
            "%s is unavailable, and is called again at %s. %s"
                .formatted(c.call.tool(), until, reasonIn(input)),
            until));
  }

  static Move blockOnOutage(CallMoves c, CallInput.Reported input) {
    return Move.record(
        lostToOutage(c, input),
        new RunEvent.Blocked(
            new Failure(
                c.call.isToTool(c.state.setup().plan())
                    ? ErrorCode.TOOL_UNAVAILABLE
                    : ErrorCode.PROVIDER_UNAVAILABLE,
                "%s has been unavailable since %s. Resume the run when it is back, or cancel the run. %s"
                    .formatted(
                        c.call.tool(),
                        c.state.outage(c.call.id()).orElseThrow().since(),
                        reasonIn(input)))));
  }

  private static CallEvent lostToOutage(CallMoves c, CallInput.Reported input) {
    return input.report() instanceof Report.Unknown lost
        ? new CallEvent.Lost(
            c.call.id(),
            input.dispatch(),
            lost.loss(),
            true,
            lost.reason(),
            grownCharge(c.call.lastDispatch(), lost))
        : interrupted(c, input.dispatch(), false, reasonIn(input));
  }

  private static String reasonIn(CallInput.Reported input) {
    return input.report() instanceof Report.Unknown lost
        ? lost.reason()
        : requireNonNull(CallFacts.failureIn(input)).message();
  }

  /** Fails a call that its receiver turned away, and that may not wait. */
  static Move failUnavailable(CallMoves c, CallInput.Reported input) {
    return c.settle(
        input.dispatch(),
        new Report.Known(
            Outcome.refused(requireNonNull(CallFacts.failureIn(input))),
            List.of(),
            List.of(),
            Charge.NOTHING));
  }

  /**
   * Fails a call that has changed nothing and is not sent again. A model gets the other message.
   */
  static Move giveUp(CallMoves c, Proceed input, String told) {
    return c.settle(Outcome.failed(whyStopped(c, input), told, false));
  }

  /** Why a call whose outcome was lost is not sent again. */
  static Failure whyStopped(CallMoves c, Proceed input) {
    if (c.mayResend()) {
      return new Failure(
          ErrorCode.DENIED, "Policy no longer lets it be sent again: " + c.rulingNow(input).rule());
    }
    ErrorCode code =
        !c.call.isToTool(c.state.setup().plan())
            ? ErrorCode.PROVIDER_UNAVAILABLE
            : c.call.lastDispatch().timedOut() ? ErrorCode.TIMEOUT : ErrorCode.TOOL_FAILED;
    return new Failure(
        code,
        "%s was sent %s times without a result. %s"
            .formatted(c.call.tool(), c.call.dispatches(), c.lossReason()));
  }

  /** The last dispatch has no known outcome, and nobody here is waiting for one. */
  static CallEvent lost(CallMoves c, String reason) {
    return new CallEvent.Lost(
        c.call.id(), c.call.dispatches(), Loss.UNATTENDED, false, reason, null);
  }

  /** Records an unknown outcome, unless that adds nothing to what is known of the dispatch. */
  static Move lose(CallMoves c, int number, Report.Unknown report) {
    Dispatch dispatch = c.call.dispatch(number);
    Charge grown = grownCharge(dispatch, report);
    boolean news =
        dispatch.fate() == Dispatch.Fate.PENDING
            || (dispatch.fate() == Dispatch.Fate.UNKNOWN && report.loss() == Loss.ENDED);
    boolean uncounted = report.cause() == Report.Cause.INTERRUPT && !dispatch.timedOut();
    return grown != null || news
        ? Move.record(
            new CallEvent.Lost(
                c.call.id(), number, report.loss(), uncounted, report.reason(), grown))
        : Move.record();
  }

  /** What a lost dispatch counts for, if its tool named more than is recorded. */
  private static @Nullable Charge grownCharge(Dispatch dispatch, Report.Unknown report) {
    Charge known = dispatch.charged().atLeast(report.charge());
    return dispatch.fate() == Dispatch.Fate.RECONCILED
            || known.amounts().equals(dispatch.charged().amounts())
        ? null
        : known;
  }

  static Move loseFailure(CallMoves c, CallInput.Reported input) {
    return lose(
        c,
        input.dispatch(),
        new Report.Unknown(
            Report.Cause.FAULT,
            "Another dispatch has no known outcome, and this one failed: " + reasonIn(input)));
  }

  /** A write is never sent before its intent is committed, but a read may have been. */
  static Move withdrawDropped(CallMoves c) {
    return Move.record(
        interrupted(
            c,
            c.call.dispatches(),
            !c.call.isWrite(),
            "The store failed while the intent was being recorded."));
  }

  static Move block(CallMoves c, int dispatch, Report.Blocked report) {
    CallEvent cutShort =
        interrupted(c, dispatch, report.mayHaveChanged(), report.failure().message());
    return c.state.status().isFinished()
        ? Move.record(cutShort)
        : Move.record(cutShort, new RunEvent.Blocked(report.failure()));
  }

  /**
   * Trouble around the run cut a dispatch short. If nothing can have changed, its intent is taken
   * back.
   */
  static CallEvent interrupted(CallMoves c, int dispatch, boolean mayHaveChanged, String reason) {
    return mayHaveChanged || (c.call.isWrite() && c.anotherIsUnknown(dispatch))
        ? new CallEvent.Lost(c.call.id(), dispatch, Loss.ENDED, true, reason, null)
        : new CallEvent.Withdrawn(c.call.id(), dispatch, reason);
  }
}
