package dev.writ.core.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.writ.core.event.Authorization;
import dev.writ.core.event.Call;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Outcome;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.Ruling;
import dev.writ.error.Failure;
import dev.writ.flow.Budget;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Trace;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A call at one moment, as the fold of its events. Immutable.
 *
 * @param openWait the id of the wait that holds it up, or the empty string
 * @param outcome present exactly when it is settled
 * @param position of its request among the run's events
 */
public record CallState(
    Call call,
    EffectKind kind,
    Authorization authorization,
    Phase phase,
    boolean approved,
    List<Dispatch> sent,
    String openWait,
    @Nullable Outcome outcome,
    long position)
    implements Effect {
  /** Where a call stands. */
  public enum Phase {
    /** Known not to have happened, and free to go on to an approval or a dispatch. */
    REQUESTED,
    /** Waits for an approval, a timer or a signal. */
    WAITING,
    /**
     * Waits for room in a limit, or for the end of a pause. An earlier dispatch may have been lost.
     */
    HELD,
    /** Its intent is recorded and its outcome is not. */
    IN_FLIGHT,
    /** Its last dispatch has no known outcome. */
    LOST,
    /**
     * Waits for a timer, since its receiver is unavailable. Its last dispatch changed nothing, or
     * was lost.
     */
    BACKING_OFF,
    /** Waits for a reconciliation. */
    IN_DOUBT,
    /** Has its result or its failure, for good. */
    SETTLED
  }

  static CallState of(CallEvent.Requested event, @Nullable Signature tool, long position) {
    Authorization found = event.authorization();
    // Without a signature it is the clock, randomness, or a call that was refused for that reason.
    EffectKind declared = tool == null || tool.kind() == null ? EffectKind.READ : tool.kind();
    return new CallState(
        event.call(),
        requireNonNullElse(found.kind(), declared),
        found,
        found.refusal() == null ? Phase.REQUESTED : Phase.SETTLED,
        false,
        List.of(),
        "",
        found.refusal(),
        position);
  }

  /** The call after an event about it. Nothing changes an outcome; later events annotate it. */
  CallState after(CallEvent event, Instant time) {
    if (event instanceof CallEvent.Intent intent) {
      return intended(intent, time);
    } else if (event instanceof CallEvent.Settled settled) {
      return (settled.dispatch() == 0
              ? this
              : with(
                  settled.dispatch(),
                  one ->
                      one.with(
                          Dispatch.Fate.REPORTED,
                          requireNonNullElse(settled.charged(), one.reserved()))))
          .settled(settled.outcome());
    } else if (event instanceof CallEvent.WaitOpened wait) {
      return in(waitingFor(wait), wait.waitId());
    } else if (event instanceof CallEvent.Held held) {
      Invariants.check(phase == Phase.REQUESTED || phase == Phase.LOST, event);
      return in(Phase.HELD, held.waitId());
    } else if (event instanceof CallEvent.Limited checked) {
      Authorization stricter =
          authorization.with(authorization.ruling().and(checked.ruling()), authorization.remarks());
      return new CallState(
          call, kind, stricter, phase, approved, sent, openWait, outcome, position);
    } else if (event instanceof CallEvent.Answered answer) {
      return answered(answer);
    } else if (event instanceof CallEvent.Endorsed
        || event instanceof CallEvent.Reminded
        || event instanceof CallEvent.Escalated) {
      Invariants.check(phase == Phase.WAITING, event);
      return this;
    } else if (event instanceof CallEvent.Withdrawn withdrawn) {
      CallState marked =
          with(
              withdrawn.dispatch(),
              one -> one.with(Dispatch.Fate.REPORTED, one.reserved().callsOnly()).uncounted());
      return isUnresolved() && withdrawn.dispatch() == sent.size()
          ? marked.in(Phase.REQUESTED, "")
          : marked;
    } else if (event instanceof CallEvent.Lost lost) {
      CallState marked = with(lost.dispatch(), one -> one.after(lost, time));
      return phase == Phase.IN_FLIGHT && lost.dispatch() == sent.size()
          ? marked.in(Phase.LOST, "")
          : marked;
    }
    Invariants.check(event instanceof CallEvent.Progress || isUnknown(), event);
    return event instanceof CallEvent.Reconciled finding ? reconciled(finding) : this;
  }

  private CallState answered(CallEvent.Answered answer) {
    if (phase == Phase.BACKING_OFF || phase == Phase.HELD) {
      Invariants.check(
          answer.answer()
              == (phase == Phase.HELD ? CallEvent.Answer.RECHECK : CallEvent.Answer.FIRED),
          answer);
      return in(isUnknown() ? Phase.LOST : Phase.REQUESTED, "");
    }
    Invariants.check(
        phase == Phase.WAITING
            && (answer.outcome() == null) == (answer.answer() == CallEvent.Answer.APPROVED),
        answer);
    return answer.outcome() != null
        ? settled(answer.outcome())
        : new CallState(call, kind, authorization, Phase.REQUESTED, true, sent, "", null, position);
  }

  private Phase waitingFor(CallEvent.WaitOpened wait) {
    if (wait.kind().equals(Wait.Kind.IN_DOUBT)) {
      Invariants.check(isUnknown() && phase != Phase.IN_DOUBT, wait);
      return Phase.IN_DOUBT;
    }
    boolean backsOff = wait.kind().equals(Wait.Kind.TIMER) && !sent.isEmpty();
    Invariants.check(phase == Phase.REQUESTED || (backsOff && phase == Phase.LOST), wait);
    return backsOff ? Phase.BACKING_OFF : Phase.WAITING;
  }

  /**
   * The last line of defence against a repeat or a call without authority: no history holds one.
   */
  private CallState intended(CallEvent.Intent intent, Instant time) {
    Invariants.check(
        phase == Phase.REQUESTED || (phase == Phase.LOST && kind != EffectKind.ONCE),
        intent,
        "would repeat or force a call");
    Invariants.check(
        approved || authorization.ruling().decision() == Ruling.Decision.ALLOW,
        intent,
        "has no approval");
    Dispatch next =
        new Dispatch(
            intent.process(),
            time,
            time,
            Dispatch.Fate.PENDING,
            null,
            false,
            true,
            intent.reserved(),
            intent.reserved());
    List<Dispatch> all = new ArrayList<>(beforeAnother());
    all.add(next);
    return with(List.copyOf(all)).in(Phase.IN_FLIGHT, "");
  }

  /**
   * A write that is safe to repeat happens once, so each dispatch takes over the last one's
   * reservation.
   */
  List<Dispatch> beforeAnother() {
    return isWrite() && !sent.isEmpty()
        ? withUnresolved(one -> one.with(one.fate(), one.charged().callsOnly()))
        : sent;
  }

  private CallState reconciled(CallEvent.Reconciled finding) {
    Outcome found = finding.outcome();
    List<Dispatch> resolved =
        withUnresolved(
            one ->
                one.with(
                    Dispatch.Fate.RECONCILED,
                    found == null ? one.charged().callsOnly() : one.charged()));
    CallState known =
        with(finding.byHook() ? resolved : resolved.stream().map(Dispatch::uncounted).toList());
    return found == null ? known.in(Phase.REQUESTED, "") : known.settled(found);
  }

  private CallState settled(Outcome reported) {
    return new CallState(
        call,
        kind,
        authorization,
        Phase.SETTLED,
        approved,
        sent,
        "",
        requireNonNullElse(outcome, reported),
        position);
  }

  private CallState in(Phase next, String wait) {
    return new CallState(call, kind, authorization, next, approved, sent, wait, outcome, position);
  }

  private List<Dispatch> withUnresolved(UnaryOperator<Dispatch> change) {
    return sent.stream().map(one -> one.isUnresolved() ? change.apply(one) : one).toList();
  }

  private CallState with(int dispatch, UnaryOperator<Dispatch> change) {
    List<Dispatch> changed = new ArrayList<>(sent);
    changed.set(dispatch - 1, change.apply(dispatch(dispatch)));
    return with(List.copyOf(changed));
  }

  private CallState with(List<Dispatch> dispatches) {
    return new CallState(
        call, kind, authorization, phase, approved, dispatches, openWait, outcome, position);
  }

  public CallId id() {
    return call.id();
  }

  /** The dispatch with that number, counted from 1. */
  public Dispatch dispatch(int number) {
    return sent.get(number - 1);
  }

  public Dispatch lastDispatch() {
    return dispatch(sent.size());
  }

  /** Whether its last dispatch reserved tokens, as that of a model does. */
  public boolean spendsTokens() {
    return lastDispatch().reserved().amounts().containsKey(Budget.TOKENS);
  }

  /** The dispatches that count since the call was made or a person last reconciled it. */
  public int tries() {
    int tries = 0;
    for (Dispatch one : sent) {
      tries += one.counted() ? 1 : 0;
    }
    return tries;
  }

  public boolean isWrite() {
    return kind != EffectKind.READ;
  }

  /** Whether it is a call to a tool, and not to a model or to Writ itself. */
  public boolean isToTool(PlanValue plan) {
    Signature tool = plan.signatures().get(tool());
    return !tool().startsWith(Intrinsics.PREFIX) && (tool == null || !tool.isModel());
  }

  /** The name of the mail that it waits for, or the empty string if it is no such call. */
  public String awaitedName() {
    boolean awaits = tool().equals(Intrinsics.SIGNAL) || tool().equals(Intrinsics.AWAIT);
    return awaits
            && input() instanceof JsonObject with
            && with.members().get("name") instanceof JsonString name
        ? name.value()
        : "";
  }

  /** Whether the host of an observed run reported it. Any other call there is verification's. */
  public boolean isReported() {
    return call.step().equals(StepSpec.OBSERVED) && call.key().indexOf('#') < 0;
  }

  /** Its tool's own tags. */
  public List<String> actions(PlanValue plan) {
    Signature tool = plan.signatures().get(tool());
    return tool == null ? authorization.remarks().reported().actions() : tool.actions();
  }

  /** Whether it was sent and nobody knows with what result. */
  public boolean isUnresolved() {
    return phase == Phase.IN_FLIGHT || isUnknown();
  }

  /** Whether its last dispatch was lost, and nothing has settled that. */
  public boolean isUnknown() {
    return phase == Phase.LOST
        || phase == Phase.IN_DOUBT
        || ((phase == Phase.BACKING_OFF || phase == Phase.HELD)
            && !sent.isEmpty()
            && lastDispatch().isUnresolved());
  }

  @Override
  public String step() {
    return StepState.withoutAttempt(call.step());
  }

  @Override
  public String tool() {
    return call.tool();
  }

  @Override
  public JsonValue input() {
    return authorization.input();
  }

  @Override
  public String decision() {
    return authorization.ruling().decision().toString();
  }

  @Override
  public Optional<String> rule() {
    return Optional.of(authorization.ruling().rule()).filter(rule -> !rule.isEmpty());
  }

  @Override
  public List<String> reminders() {
    return authorization.remarks().reminders();
  }

  @Override
  public List<Trace> traces() {
    return List.copyOf(authorization.remarks().traces());
  }

  @Override
  public boolean amended() {
    return id().isReplacement();
  }

  @Override
  public Optional<String> shadow() {
    return Optional.of(authorization.remarks().shadow()).filter(would -> !would.isEmpty());
  }

  @Override
  public String idempotencyKey() {
    return call.idempotencyKey();
  }

  @Override
  public int dispatches() {
    return sent.size();
  }

  @Override
  public Optional<JsonValue> output() {
    return Optional.ofNullable(outcome).map(Outcome::output);
  }

  @Override
  public Optional<Failure> failure() {
    return Optional.ofNullable(outcome).map(Outcome::failure);
  }

  @Override
  public Optional<Failure> failureForModel() {
    return failure().map(why -> new Failure(why.code(), requireNonNull(outcome).told()));
  }

  @Override
  public boolean simulated() {
    return outcome != null && outcome.simulated();
  }

  @Override
  public String toString() {
    return call.key() + " in step " + step();
  }
}
