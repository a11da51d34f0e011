package dev.writ.core.decide;

import static dev.writ.core.state.CallState.Phase.BACKING_OFF;
import static dev.writ.core.state.CallState.Phase.HELD;
import static dev.writ.core.state.CallState.Phase.IN_DOUBT;
import static dev.writ.core.state.CallState.Phase.IN_FLIGHT;
import static dev.writ.core.state.CallState.Phase.LOST;
import static dev.writ.core.state.CallState.Phase.REQUESTED;
import static dev.writ.core.state.CallState.Phase.SETTLED;
import static dev.writ.core.state.CallState.Phase.WAITING;
import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.CallInput.Amend;
import dev.writ.core.decide.CallInput.Approve;
import dev.writ.core.decide.CallInput.CheckMail;
import dev.writ.core.decide.CallInput.Deny;
import dev.writ.core.decide.CallInput.Expire;
import dev.writ.core.decide.CallInput.LookedUp;
import dev.writ.core.decide.CallInput.Proceed;
import dev.writ.core.decide.CallInput.Reconcile;
import dev.writ.core.decide.CallInput.Reconsider;
import dev.writ.core.decide.CallInput.Reported;
import dev.writ.core.decide.CallInput.Signal;
import dev.writ.core.decide.CallInput.Stop;
import dev.writ.core.decide.Move.Next;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallEvent.Answer;
import dev.writ.core.event.Outcome;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.CallState.Phase;
import dev.writ.error.ErrorCode;
import dev.writ.json.JsonNull;
import dev.writ.run.Wait;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Every decision about a call that has been requested. A row has an input, the phases in which it
 * applies, perhaps a condition, and a move. <b>The first row that applies is taken</b>, and an
 * input that meets none changes nothing. {@link CallFacts} answers the conditions, and {@link
 * CallMoves} makes the events.
 */
public enum Transition {
  // Its step waits for it, and it has not gone out.
  AWAIT_ANSWER(
      Proceed.class,
      in(WAITING, HELD, BACKING_OFF, IN_DOUBT),
      (c, in) -> Move.hold(List.of(c.call.openWait()))),
  GIVE_WAY(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> SessionMoves.givesWay(c.state, c.call),
      (c, in) -> c.settle(Outcome.refused(SessionMoves.SUPERSEDED))),
  PAUSE_AFTER_LOSS(
      Proceed.class,
      in(LOST),
      (c, in) -> c.mayResend() && c.backOffs() == 0 && !in.backedOff(),
      Next.BACK_OFF),
  PREPARE(
      Proceed.class,
      in(REQUESTED, LOST),
      (c, in) -> in.terms() == null && (c.call.phase() == REQUESTED || c.mayResend()),
      Next.PREPARE),
  READ_LIMITS_AGAIN(
      Proceed.class,
      in(REQUESTED, LOST),
      (c, in) -> in.terms() != null && in.standing().isOutdatedIn(c.state),
      Next.PREPARE),
  SIMULATE(Proceed.class, in(REQUESTED), (c, in) -> c.isDryRun(), LimitMoves::simulate),
  REPEAT_EARLIER_WRITE(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> c.earlier().applied().isPresent(),
      (c, in) -> c.repeatEarlierWrite()),
  REFUSE(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> in.prepared().authorization().refusal() != null,
      (c, in) -> c.settle(in.prepared().authorization().refusal())),
  GIVE_UP(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> c.call.tries() > 0 && !c.hasTriesLeft(),
      (c, in) ->
          LossMoves.giveUp(c, in, "The call had no effect, although it was tried several times.")),
  REPEAT_TWIN(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> c.twin().filter(twin -> twin.phase() == SETTLED).isPresent(),
      (c, in) -> c.repeatTwin()),
  AWAIT_TWIN(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> c.twin().filter(c::isGoingOnHere).isPresent(),
      Next.STAND_ASIDE),
  SHARE_TWINS_WAIT(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> c.twin().isPresent(),
      (c, in) -> Move.hold(c.waitsOf(c.twin().orElseThrow()))),
  REFUSE_RELATIVES_KEY(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> in.standing().keyTaken() && !c.originalMayHaveSent(),
      (c, in) -> c.refuseRelativesKey()),
  PREPARE_AGAIN(Proceed.class, in(REQUESTED, LOST), CallFacts::hasOldTerms, Next.PREPARE),
  HOLD_FOR_PAUSE(
      Proceed.class,
      in(REQUESTED, LOST),
      (c, in) -> c.maySend(in) && !in.standing().pause().isEmpty(),
      LimitMoves::holdForPause),
  DENY_OVER_LIMIT(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> c.limitsSay(in).decision() == Ruling.Decision.DENY,
      LimitMoves::deny),
  ASK(Proceed.class, in(REQUESTED), (c, in) -> c.lacksApproval(c.asks(in)), ApprovalMoves::ask),
  PAUSE(Proceed.class, in(REQUESTED), CallFacts::isPause, (c, in) -> c.pause()),
  SUPPLY(
      Proceed.class,
      in(REQUESTED),
      (c, in) -> in.prepared().standIn() != null,
      (c, in) -> c.settle(in.prepared().standIn())),

  // It may go out, for the first time or again.
  QUEUE(Proceed.class, in(REQUESTED, LOST), (c, in) -> c.maySend(in) && c.mustQueue(in), Next.BUSY),
  AWAIT_BUDGET(
      Proceed.class,
      in(REQUESTED, LOST),
      (c, in) -> c.maySend(in) && c.shortfall(in).isPresent(),
      (c, in) -> c.awaitBudget(c.shortfall(in).orElseThrow())),
  SUSPECT_ORIGINAL(
      Proceed.class, in(REQUESTED), (c, in) -> c.originalMayHaveSent(), LossMoves::suspectOriginal),
  HOLD_FOR_ROOM(
      Proceed.class,
      in(REQUESTED, LOST),
      (c, in) -> c.maySend(in) && in.standing().mustWait(),
      LimitMoves::holdForRoom),

  SEND(Proceed.class, in(REQUESTED, LOST), CallFacts::maySend, CallMoves::send),

  // It has gone out.
  AWAIT_OUTCOME(Proceed.class, in(IN_FLIGHT), (c, in) -> c.isInFlightHere(), Next.BUSY),
  WITHDRAW_UNSENT(
      Proceed.class,
      in(IN_FLIGHT),
      (c, in) -> c.wasDroppedHere(),
      (c, in) -> LossMoves.withdrawDropped(c)),
  LOSE_UNATTENDED(
      Proceed.class,
      in(IN_FLIGHT),
      (c, in) ->
          Move.record(
              LossMoves.lost(
                  c,
                  "Its intent is recorded and its outcome is not: the process stopped, or its store failed."))),
  FAIL_READ(
      Proceed.class,
      in(LOST),
      (c, in) -> !c.call.isWrite(),
      (c, in) -> LossMoves.giveUp(c, in, "The call gave no result.")),
  LOOK_UP(Proceed.class, in(LOST), (c, in) -> c.hasHook() && !c.wasLookedUp(), Next.LOOK_UP),
  DOUBT(
      Proceed.class,
      in(LOST),
      (c, in) ->
          Move.record(
              c.doubt(c.needsFinding() ? c.lossReason() : LossMoves.whyStopped(c, in).message()))),

  // A dispatch reports, however late.
  IGNORE_REPORT(Reported.class, in(Phase.values()), CallFacts::isStale, Next.AGAIN),
  BLOCK_ON_OUTAGE(
      Reported.class,
      in(IN_FLIGHT),
      (c, in) -> c.meetsOutage(in) && c.hasWaitedTooLong(),
      LossMoves::blockOnOutage),
  BACK_OFF(Reported.class, in(IN_FLIGHT), CallFacts::meetsOutage, LossMoves::backOff),
  WITHDRAW(
      Reported.class,
      in(Phase.values()),
      (c, in) ->
          in.report() instanceof Report.NotSent
              || (in.report() instanceof Report.Unavailable && !c.isAwaited(in)),
      (c, in) ->
          Move.record(
              LossMoves.interrupted(
                  c,
                  in.dispatch(),
                  false,
                  "The call was stopped or turned away before it had any effect."))),
  BLOCK(
      Reported.class,
      in(Phase.values()),
      (c, in) -> in.report() instanceof Report.Blocked,
      (c, in) -> LossMoves.block(c, in.dispatch(), (Report.Blocked) in.report())),
  LOSE(
      Reported.class,
      in(Phase.values()),
      (c, in) -> in.report() instanceof Report.Unknown,
      (c, in) -> LossMoves.lose(c, in.dispatch(), (Report.Unknown) in.report())),
  FAIL_BESIDE_UNKNOWN(
      Reported.class, in(Phase.values()), CallFacts::provesNothing, LossMoves::loseFailure),
  FAIL_UNAVAILABLE(
      Reported.class,
      in(IN_FLIGHT),
      (c, in) -> in.report() instanceof Report.Unavailable,
      LossMoves::failUnavailable),
  SETTLE(
      Reported.class,
      in(Phase.values()),
      (c, in) -> c.settle(in.dispatch(), (Report.Known) in.report())),

  // Its hook is asked again, and answers.
  LOOK_UP_AGAIN(Reconsider.class, in(IN_DOUBT), (c, in) -> c.hasHook(), Next.LOOK_UP),
  NOTE_HOOK_GONE(
      Reconsider.class,
      in(LOST, IN_DOUBT),
      (c, in) -> !c.hasHook() && c.isLookUpDue(),
      (c, in) -> FindingMoves.remark(c, "is no longer registered.", null)),
  IGNORE_STALE_FINDING(
      LookedUp.class,
      in(LOST, IN_DOUBT),
      (c, in) -> !c.call.sent().equals(in.question().call().sent()),
      Next.AGAIN),
  LOOK_UP_AFTER_OUTAGE(
      LookedUp.class,
      in(LOST, IN_DOUBT),
      (c, in) -> in.answer().outage() && c.lostFor().compareTo(BackOff.LONGEST_OUTAGE) < 0,
      (c, in) ->
          FindingMoves.remark(
              c, in.answer().remark(), c.now.plus(BackOff.forLookUp(c.call, c.lostFor())))),
  NOTE_NO_FINDING(
      LookedUp.class,
      in(LOST, IN_DOUBT),
      (c, in) -> in.answer().finding() == null,
      (c, in) ->
          FindingMoves.remark(
              c, in.answer().remark(), c.hasLookUpTimer() ? c.settlesAfter(in) : null)),
  DISTRUST_FINDING(
      LookedUp.class, in(LOST, IN_DOUBT), CallFacts::mayStillLand, FindingMoves::distrustFinding),
  ACCEPT_FINDING(
      LookedUp.class,
      in(LOST, IN_DOUBT),
      (c, in) -> FindingMoves.acceptFinding(c, requireNonNull(in.answer().finding()))),

  // Somebody answers its wait.
  APPROVE(Approve.class, in(WAITING), (c, in) -> ApprovalMoves.approve(c, in.by())),
  APPROVE_AS_IT_IS(
      Amend.class,
      in(WAITING),
      (c, in) -> in.input().equals(c.call.input()),
      (c, in) -> ApprovalMoves.approve(c, in.by())),
  AMEND(Amend.class, in(WAITING), ApprovalMoves::amend),
  DENY(Deny.class, in(WAITING), ApprovalMoves::deny),
  SIGNAL(Signal.class, in(WAITING), CallMoves::signal),
  TAKE_MAIL(CheckMail.class, in(WAITING), (c, in) -> Move.record(c.takeMail(c.call.openWait()))),
  REFUSE_FINDING(
      Reconcile.class,
      in(IN_DOUBT),
      (c, in) -> c.mayYetHappen(in),
      (c, in) -> {
        throw FindingMoves.stillRunning(c);
      }),
  RECONCILE(Reconcile.class, in(IN_DOUBT), FindingMoves::reconcile),

  // Its time comes.
  END_BACK_OFF(Expire.class, in(BACKING_OFF), (c, in) -> c.close(Answer.FIRED, null, null)),
  END_HOLD(Expire.class, in(HELD), (c, in) -> c.close(Answer.RECHECK, null, null)),
  FIRE_TIMER(
      Expire.class,
      in(WAITING),
      (c, in) -> c.waitsFor(Wait.Kind.TIMER),
      (c, in) -> c.close(Answer.FIRED, Outcome.of(JsonNull.NULL), null)),
  EXPIRE_SIGNAL(
      Expire.class,
      in(WAITING),
      (c, in) -> c.waitsFor(Wait.Kind.SIGNAL),
      (c, in) -> c.settle(c.expired(ErrorCode.TIMEOUT, "No signal came"))),
  EXPIRE_APPROVAL(
      Expire.class,
      in(WAITING),
      (c, in) -> ApprovalMoves.hasExpired(c),
      (c, in) ->
          c.close(
              Answer.EXPIRED,
              c.expired(ErrorCode.APPROVAL_EXPIRED, "Nobody approved the call to " + c.call.tool()),
              null)),
  ESCALATE(
      Expire.class,
      in(WAITING),
      (c, in) -> !ApprovalMoves.toEscalate(c).isEmpty(),
      (c, in) -> ApprovalMoves.escalate(c)),
  REMIND(
      Expire.class,
      in(WAITING),
      (c, in) -> Move.record(new CallEvent.Reminded(c.call.id(), c.call.openWait()))),
  FIRE_LOOK_UP_TIMER(
      Expire.class,
      in(LOST, IN_DOUBT),
      (c, in) -> Move.record(new CallEvent.LookUpDue(c.call.id()))),

  // Its step is stopped.
  VOID_APPROVAL(
      Stop.class,
      in(WAITING),
      (c, in) -> c.waitsFor(Wait.Kind.APPROVAL),
      (c, in) -> c.close(Answer.VOIDED, Outcome.refused(in.why()), null)),
  DROP(
      Stop.class,
      in(REQUESTED, WAITING, HELD, IN_FLIGHT, LOST, BACKING_OFF),
      (c, in) -> !(c.call.isWrite() && c.call.isUnresolved()),
      (c, in) -> c.settle(Outcome.refused(in.why()))),
  DOUBT_IN_FLIGHT(
      Stop.class,
      in(IN_FLIGHT),
      (c, in) -> Move.record(LossMoves.lost(c, in.why().message()), c.doubt(in.why().message()))),
  DOUBT_LOST(
      Stop.class, in(LOST, HELD, BACKING_OFF), (c, in) -> Move.record(c.doubt(c.lossReason())));

  private static final List<Transition> ROWS = List.of(values());

  @SuppressWarnings(
      "ImmutableEnumChecker") // Its functions capture nothing, and its phases are a copy.
  private final Row<?> row;

  private record Row<I>(
      Class<I> input,
      Phases phases,
      BiPredicate<CallMoves, I> condition,
      BiFunction<CallMoves, I, Move> move) {
    boolean applies(CallMoves call, CallInput given) {
      return input.isInstance(given)
          && phases.all().contains(call.call.phase())
          && condition.test(call, input.cast(given));
    }

    Move apply(CallMoves call, CallInput given) {
      return move.apply(call, input.cast(given));
    }
  }

  private record Phases(Set<Phase> all) {}

  <I extends CallInput> Transition(
      Class<I> input,
      Phases phases,
      BiPredicate<CallMoves, I> condition,
      BiFunction<CallMoves, I, Move> move) {
    this.row = new Row<>(input, phases, condition, move);
  }

  <I extends CallInput> Transition(
      Class<I> input, Phases phases, BiFunction<CallMoves, I, Move> move) {
    this(input, phases, (call, given) -> true, move);
  }

  <I extends CallInput> Transition(
      Class<I> input, Phases phases, BiPredicate<CallMoves, I> condition, Next next) {
    this(input, phases, condition, (call, given) -> Move.to(next));
  }

  private static Phases in(Phase... phases) {
    return new Phases(EnumSet.copyOf(List.of(phases)));
  }

  static @Nullable Transition select(CallMoves call, CallInput input) {
    for (Transition transition : ROWS) {
      if (transition.row.applies(call, input)) {
        return transition;
      }
    }
    return null;
  }

  Move apply(CallMoves call, CallInput input) {
    return row.apply(call, input);
  }
}
