package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.CallInput.Proceed;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.ProcessName;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Dispatch;
import dev.writ.core.state.Outage;
import dev.writ.core.state.RunState;
import dev.writ.core.state.Spending;
import dev.writ.core.state.WaitState;
import dev.writ.core.tool.ToolValue;
import dev.writ.error.Failure;
import dev.writ.flow.Budget;
import dev.writ.json.JsonNull;
import dev.writ.run.Reconciliation;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the conditions of the {@link Transition} table ask about one call at one moment. */
sealed class CallFacts permits CallMoves {

  /** How often a call is sent into an outage before its fallback takes over. */
  private static final int DISPATCHES_BEFORE_FALLBACK = 4;

  private static final Duration TERMS_LAST = Duration.ofMillis(250);

  final RunState state;
  final CallState call;
  final Instant now;
  final Decider.Host host;
  private final Activity activity;
  private final @Nullable ToolValue<?> tool;
  private @Nullable EarlierWrites earlier;

  CallFacts(RunState state, CallId id, Activity activity, Decider.Host host, Instant now) {
    this.state = state;
    this.call = state.calls().get(id);
    this.activity = activity;
    this.host = host;
    this.now = now;
    this.tool = host.catalog().tool(call.tool());
  }

  boolean isDryRun() {
    return !state.setup().mode().dispatches();
  }

  /**
   * Whether the call waits for a time, a signal or a child. A child that has ended needs no wait.
   */
  boolean isPause(Proceed input) {
    return call.tool().equals(Intrinsics.SLEEP)
        || call.tool().equals(Intrinsics.SIGNAL)
        || (call.tool().equals(Intrinsics.AWAIT)
            && Outcome.of(JsonNull.NULL).equals(input.prepared().standIn()));
  }

  boolean waitsFor(Wait.Kind kind) {
    return openWait().kind().equals(kind);
  }

  WaitState openWait() {
    return state.waits().find(call.openWait()).orElseThrow();
  }

  EarlierWrites earlier() {
    earlier = earlier == null ? new EarlierWrites(state, call) : earlier;
    return earlier;
  }

  /**
   * The strictest of what earlier writes, the rules and limits now, and the rules at its request
   * say.
   */
  Ruling asks(Proceed input) {
    return earlier().ruling().and(rulingNow(input)).and(call.authorization().ruling());
  }

  Ruling rulingNow(Proceed input) {
    return input.prepared().authorization().ruling().and(limitsSay(input));
  }

  /**
   * Nothing, about a write that the original of a restored run may have made. That is found out
   * first.
   */
  Ruling limitsSay(Proceed input) {
    return call.phase() == CallState.Phase.REQUESTED && originalMayHaveSent()
        ? Ruling.ALLOWED
        : input.standing().ruling();
  }

  /** Whether a ruling asks for more than the call's approvals have given. */
  boolean lacksApproval(Ruling ruling) {
    return ruling.decision() == Ruling.Decision.ASK && !state.approvals().cover(call, ruling);
  }

  /**
   * Whether the call has queued in this process for so long that a pause or a limit may have
   * changed.
   */
  boolean hasOldTerms(Proceed input) {
    return input.terms() != null
        && input.termsTime().plus(TERMS_LAST).isBefore(now)
        && !mustQueue(input);
  }

  /**
   * Another call with this one's business key that has happened, may have, or is being asked about.
   */
  Optional<CallState> twin() {
    return call.authorization().businessKey().isEmpty()
        ? Optional.empty()
        : state
            .calls()
            .sharingKeyWith(call)
            .filter(
                other ->
                    other.isUnresolved()
                        || (other.outcome() != null && other.outcome().mayHaveChanged())
                        || (other.phase() == CallState.Phase.WAITING && !call.approved()))
            .findFirst();
  }

  /** Whether the other call's step is on a thread here, and nothing holds that call up. */
  boolean isGoingOnHere(CallState other) {
    Activity.Entry entry = activity.entries.get(other.id().step());
    return other.openWait().isEmpty() && entry != null && !entry.held.containsKey(other.id());
  }

  List<String> waitsOf(CallState other) {
    Activity.Entry entry = activity.entries.get(other.id().step());
    return !other.openWait().isEmpty()
        ? List.of(other.openWait())
        : entry == null
            ? state.step(other.id().step()).stoppedAt()
            : entry.held.getOrDefault(other.id(), List.of());
  }

  boolean hasTriesLeft() {
    return tool != null
        && (tool.maxDispatches() == null
            ? call.tries() < ToolValue.DEFAULT_DISPATCHES
            : call.tries() + backOffs() < tool.maxDispatches());
  }

  int backOffs() {
    return state.outage(call.id()).map(Outage::backOffs).orElse(0);
  }

  /**
   * Whether the dispatch that the call waits for has met an outage, which the call may wait out. A
   * reply that is merely lost is asked for again at once, until the call would have no dispatch
   * left.
   */
  boolean meetsOutage(CallInput.Reported input) {
    boolean outage =
        input.report() instanceof Report.Unavailable
            || (input.report() instanceof Report.Unknown lost
                && lost.cause() == Report.Cause.OUTAGE
                && call.kind() != EffectKind.ONCE
                && (call.tries() >= ToolValue.DEFAULT_DISPATCHES
                    || backOffs() > 0
                    || !lost.retryAfter().isZero()));
    Integer bound = tool == null ? null : tool.maxDispatches();
    bound =
        bound == null && input.hasFallback() ? Integer.valueOf(DISPATCHES_BEFORE_FALLBACK) : bound;
    return outage
        && isAwaited(input)
        && state.cancellation().isEmpty()
        && (bound == null
            || (call.tries() + backOffs() < bound
                && retryAfter(input).compareTo(BackOff.LONGEST_FOR_BOUNDED) <= 0));
  }

  boolean isAwaited(CallInput.Reported input) {
    return call.phase() == CallState.Phase.IN_FLIGHT && input.dispatch() == call.dispatches();
  }

  static Duration retryAfter(CallInput.Reported input) {
    return input.report() instanceof Report.Unavailable refusal
        ? refusal.retryAfter()
        : ((Report.Unknown) input.report()).retryAfter();
  }

  /**
   * The time before this runtime started does not count, since nothing may have been tried then.
   */
  boolean hasWaitedTooLong() {
    return state
        .outage(call.id())
        .filter(
            outage ->
                !now.isBefore(
                    Collections.max(List.of(outage.since(), host.started()))
                        .plus(BackOff.LONGEST_OUTAGE)))
        .isPresent();
  }

  /**
   * Whether the store is a copy, and the run's original may have made this write after the copy was
   * taken.
   */
  boolean originalMayHaveSent() {
    return (call.kind() == EffectKind.ONCE
            || (call.kind() == EffectKind.KEYED
                && state.generations().mayDifferFromOriginal(call.id())))
        && state.generations().known() < host.generation()
        && call.isToTool(state.setup().plan())
        && call.sent().stream()
            .noneMatch(one -> one.process().equals(ProcessName.original(host.generation())));
  }

  boolean mayResend() {
    return !needsFinding() && hasTriesLeft();
  }

  /** Whether sending the call again could repeat its lost dispatch, whatever key it carries. */
  boolean needsFinding() {
    return call.kind() == EffectKind.ONCE
        || (call.isUnknown() && call.lastDispatch().process().isOriginal());
  }

  /** A call that is sent again is not asked about again, so it must be allowed or approved. */
  boolean maySend(Proceed input) {
    if (call.phase() == CallState.Phase.REQUESTED) {
      return true;
    }
    return mayResend()
        && input.prepared().authorization().refusal() == null
        && rulingNow(input).decision() != Ruling.Decision.DENY
        && !lacksApproval(rulingNow(input));
  }

  /**
   * A model's turn is counted once, however often it is sent. Neither an outage nor a restore adds
   * to the count of calls.
   */
  Charge reservation(Proceed input) {
    Charge whole = input.prepared().reservation();
    if (call.dispatches() == 0) {
      return whole;
    }
    return backOffs() > 0 || call.lastDispatch().process().isOriginal()
        ? whole.withoutCalls()
        : whole.without(Budget.TURNS);
  }

  Optional<Spending.Shortfall> shortfall(Proceed input) {
    return state.spending().shortfall(call, reservation(input), now);
  }

  boolean mustQueue(Proceed input) {
    return activity.awaited() >= state.setup().plan().concurrency()
        // Another node can be told that a write was not applied while it is still running here.
        || (call.kind() == EffectKind.ONCE && isRunningHere())
        || shortfall(input).filter(lack -> mayBeReleased(lack.counter())).isPresent();
  }

  /** A call in flight usually settles for less than it reserved, so the run need not wait yet. */
  private boolean mayBeReleased(String counter) {
    return Charge.isReleasable(counter)
        && activity.awaits(
            flight -> flight.call().lastDispatch().reserved().amounts().containsKey(counter));
  }

  boolean isRunningHere() {
    return activity.isRunning(call.id());
  }

  /** Whether somebody says that a write was not applied while a runtime may still be making it. */
  boolean mayYetHappen(CallInput.Reconcile input) {
    return isNotApplied(input.finding())
        && (isRunningHere() || unendedElsewhere().anyMatch(input.others()::mayBeMaking));
  }

  /** The dispatches of other runtimes that nobody has seen leave their tool's code. */
  Stream<Dispatch> unendedElsewhere() {
    return call.sent().stream()
        .filter(one -> one.isUnresolved() && one.fate() != Dispatch.Fate.ENDED)
        .filter(one -> !one.process().equals(host.process()) && !one.process().isOriginal());
  }

  boolean isInFlightHere() {
    return activity.awaits(
        flight ->
            flight.call().id().equals(call.id())
                && flight.call().dispatches() == call.dispatches());
  }

  /**
   * Whether this runtime recorded the last intent, and then dropped it because the store failed.
   */
  boolean wasDroppedHere() {
    return call.lastDispatch().process().equals(host.process()) && !isRunningHere();
  }

  boolean anotherIsUnknown(int dispatch) {
    return IntStream.rangeClosed(1, call.dispatches())
        .anyMatch(other -> other != dispatch && call.dispatch(other).isUnresolved());
  }

  /** Whether the journal already says as much, or nobody waits for the read any more. */
  boolean isStale(CallInput.Reported input) {
    Dispatch.Fate fate = call.dispatch(input.dispatch()).fate();
    boolean bringsNoOutcome =
        !(input.report() instanceof Report.Known || input.report() instanceof Report.Unknown);
    return fate == Dispatch.Fate.REPORTED
        || (!call.isWrite() && call.outcome() != null)
        || (bringsNoOutcome && (fate == Dispatch.Fate.ENDED || fate == Dispatch.Fate.RECONCILED));
  }

  /** That one dispatch failed says nothing about another whose outcome is unknown. */
  boolean provesNothing(CallInput.Reported input) {
    return failureIn(input) != null
        && anotherIsUnknown(input.dispatch())
        && (call.isWrite() || input.dispatch() < call.dispatches());
  }

  static @Nullable Failure failureIn(CallInput.Reported input) {
    return input.report() instanceof Report.Unavailable refusal
        ? refusal.failure()
        : input.report() instanceof Report.Known known ? known.outcome().failure() : null;
  }

  /** Why the outcome of the last dispatch was unknown. */
  String lossReason() {
    CallEvent.Lost loss = call.lastDispatch().loss();
    return loss == null ? "" : loss.reason();
  }

  /** How long the outcome of the last dispatch has been unknown. */
  Duration lostFor() {
    return Duration.between(call.lastDispatch().lost(), now);
  }

  boolean hasHook() {
    return tool != null && tool.hook() != null;
  }

  boolean wasLookedUp() {
    return call.sent().equals(activity.lookedUp.get(call.id()));
  }

  boolean isLookUpDue() {
    return state.lookUps().due().contains(call.id());
  }

  boolean hasLookUpTimer() {
    return state.lookUps().lastAnswer(call.id()).filter(last -> last.again() != null).isPresent();
  }

  /** When no request can take effect any more, if the hook was asked before that. */
  @Nullable Instant settlesAfter(CallInput.LookedUp answer) {
    Instant settles =
        call.sent().stream()
            .filter(Dispatch::isUnresolved)
            .map(this::lastActive)
            .max(Comparator.naturalOrder())
            .orElseThrow()
            .plus(requireNonNull(tool).settleTime());
    return answer.question().time.isBefore(settles) ? settles : null;
  }

  /** The original of a restored store had stopped by the time that this runtime opened the copy. */
  private Instant lastActive(Dispatch dispatch) {
    return dispatch.process().isOriginal()
        ? Collections.min(List.of(dispatch.lost(), host.started()))
        : dispatch.lastActive(requireNonNull(tool).limit());
  }

  /** Whether the hook found nothing while a request could still arrive behind its back. */
  boolean mayStillLand(CallInput.LookedUp input) {
    return isNotApplied(requireNonNull(input.answer().finding()))
        && (!input.ended() || settlesAfter(input) != null);
  }

  static boolean isNotApplied(Reconciliation finding) {
    return finding.outcome().equals(Reconciliation.notApplied().outcome());
  }
}
