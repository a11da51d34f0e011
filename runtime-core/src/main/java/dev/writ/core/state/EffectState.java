package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Ruling;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Reconciliation;
import dev.writ.tool.EffectKind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An effect at one moment. It is immutable, so the gate can think about one without the run's lock
 * and then act only if it is still the current one.
 *
 * @param tries dispatches since the call was made or a person last reconciled it
 * @param openWait the id of the wait that holds it up, or the empty string
 * @param outcome present exactly when it is settled
 */
public record EffectState(
    Call call,
    EffectKind kind,
    Clearance clearance,
    Phase phase,
    boolean approved,
    List<Dispatch> sent,
    int tries,
    String openWait,
    @Nullable Outcome outcome)
    implements Effect {
  /** Where an effect stands. */
  public enum Phase {
    /** Known not to have happened, and free to go on to an approval or a dispatch. */
    OPEN,
    /** Waits for an approval, a timer or a signal. */
    ASKED,
    /** Its intent is recorded and its outcome is not. */
    SENT,
    /** Its last dispatch has no known outcome. */
    LOST,
    /** Waits for a reconciliation. */
    IN_DOUBT,
    /** Has its result or its failure, for good. */
    SETTLED
  }

  /**
   * How an effect was settled: with an output or with a failure.
   *
   * @param told what a model gets in place of the failure's message, if that is not meant for one
   * @param takenFrom the step whose write it repeats and was not sent for, or the empty string
   */
  public record Outcome(
      @Nullable JsonValue output,
      @Nullable Failure failure,
      @Nullable String told,
      boolean simulated,
      boolean mayHaveChanged,
      String takenFrom) {
    /** The members of an event that gives another call the same outcome. */
    JsonObject toJson() {
      return failure == null ? Json.object().with("output", output) : Fields.error(failure, told);
    }
  }

  static EffectState requested(Draft event, Map<String, Signature> signatures) {
    JsonObject data = event.data();
    Call call =
        new Call(
            event.step(),
            data.get("effect").asText(),
            data.get("tool").asText(),
            data.get("input"),
            data.get("inputDigest").asText(),
            data.get("idempotencyKey").asText());
    // Without a signature it is the clock, randomness, or a call that was refused for that reason.
    EffectKind declared =
        Optional.ofNullable(signatures.get(call.tool()))
            .map(Signature::kind)
            .orElse(EffectKind.READ);
    Clearance clearance = Clearance.of(data);
    EffectKind kind = Objects.requireNonNullElse(clearance.kind(), declared);
    EffectState open =
        new EffectState(call, kind, clearance, Phase.OPEN, false, List.of(), 0, "", null);
    return clearance.refusal() == null ? open : open.settled(data);
  }

  /** The effect after an event about it. Nothing changes an outcome; later events annotate it. */
  EffectState after(EventType type, Draft event, Instant time) {
    JsonObject data = event.data();
    return switch (type) {
      case APPROVAL_REQUESTED, TIMER_SET, SIGNAL_REQUESTED ->
          from(event, Phase.OPEN).in(Phase.ASKED, data.get("wait").asText());
      case APPROVAL_GRANTED ->
          new EffectState(
              call,
              kind,
              clearance,
              Phase.OPEN,
              true,
              from(event, Phase.ASKED).sent,
              tries,
              "",
              null);
      case TIMER_FIRED, SIGNAL_RECEIVED, APPROVAL_DENIED, APPROVAL_EXPIRED, APPROVAL_VOIDED ->
          from(event, Phase.ASKED).settled(data);
      case EFFECT_INTENT -> intended(event, time);
      case EFFECT_SUCCEEDED, EFFECT_FAILED -> reported(data).settled(data);
      case EFFECT_PROGRESS -> this;
      case EFFECT_LOOKED_UP, EFFECT_LOOK_UP_DUE -> from(event, Phase.LOST, Phase.IN_DOUBT);
      case EFFECT_WITHDRAWN -> withdrawn(data);
      case EFFECT_LOST -> lost(data, time);
      case EFFECT_IN_DOUBT -> from(event, Phase.LOST).in(Phase.IN_DOUBT, data.get("wait").asText());
      case EFFECT_RECONCILED -> from(event, Phase.LOST, Phase.IN_DOUBT).reconciled(data);
      default ->
          throw new WritException(
              ErrorCode.INTERNAL, "Event " + event.type() + " is not about an effect.");
    };
  }

  /** The last line of defence for the first three promises: no history can hold such an intent. */
  private EffectState intended(Draft event, Instant time) {
    Fields.check(
        phase == Phase.OPEN || (phase == Phase.LOST && kind != EffectKind.ONCE),
        event,
        "would repeat or force a call");
    Fields.check(
        approved || clearance.ruling().decision() == Ruling.Decision.ALLOW,
        event,
        "has no approval");
    Charge reserved = Charge.of(event.data(), "reserved");
    Dispatch next =
        new Dispatch(
            event.data().get("process").asObject(),
            time,
            Dispatch.Fate.PENDING,
            "",
            reserved,
            reserved);
    return with(Stream.concat(beforeAnother().stream(), Stream.of(next)).toList(), tries + 1)
        .in(Phase.SENT, "");
  }

  /**
   * A write that is safe to repeat happens once, so each dispatch takes over the last one's
   * reservation.
   */
  List<Dispatch> beforeAnother() {
    return !isWrite()
        ? sent
        : sent.stream()
            .map(
                dispatch ->
                    dispatch.isUnresolved()
                        ? dispatch.with(dispatch.fate(), dispatch.charged().callsOnly())
                        : dispatch)
            .toList();
  }

  private EffectState reported(JsonObject data) {
    return data.find("dispatch").isEmpty()
        ? this
        : with(
            data,
            dispatch ->
                dispatch.with(
                    Dispatch.Fate.REPORTED,
                    data.find("charged").isPresent()
                        ? Charge.of(data, "charged")
                        : dispatch.reserved()));
  }

  private EffectState withdrawn(JsonObject data) {
    EffectState marked =
        with(
                data,
                dispatch -> dispatch.with(Dispatch.Fate.REPORTED, dispatch.reserved().callsOnly()))
            .uncounted();
    return isUnresolved() ? marked.in(Phase.OPEN, "") : marked;
  }

  /** Trouble in the host does not use up a call's dispatches. */
  private EffectState uncounted() {
    return with(sent, Math.max(0, tries - 1));
  }

  private EffectState lost(JsonObject data, Instant time) {
    EffectState marked = with(data, dispatch -> dispatch.lost(data, time));
    marked = Fields.flag(data, "uncounted") ? marked.uncounted() : marked;
    return phase == Phase.SENT && data.get("dispatch").asLong() == sent.size()
        ? marked.in(Phase.LOST, "")
        : marked;
  }

  private EffectState reconciled(JsonObject data) {
    boolean notApplied =
        data.get("outcome").equals(Json.from(Reconciliation.notApplied().outcome()));
    List<Dispatch> spokenFor =
        sent.stream()
            .map(
                dispatch ->
                    dispatch.isUnresolved()
                        ? dispatch.with(
                            Dispatch.Fate.RECONCILED,
                            notApplied ? dispatch.charged().callsOnly() : dispatch.charged())
                        : dispatch)
            .toList();
    EffectState known = with(spokenFor, Fields.flag(data, "lookUp") ? tries : 0);
    return notApplied ? known.in(Phase.OPEN, "") : known.settled(data);
  }

  private EffectState from(Draft event, Phase... allowed) {
    Fields.check(
        List.of(allowed).contains(phase), event, "does not follow from the effect's history");
    return this;
  }

  private EffectState settled(JsonObject data) {
    Outcome first =
        outcome != null
            ? outcome
            : new Outcome(
                data.find("output").orElse(null),
                Fields.failure(data),
                Fields.told(data),
                Fields.flag(data, "simulated"),
                Fields.flag(data, "mayHaveChanged") || data.find("output").isPresent(),
                Fields.text(data, "sameAs"));
    return new EffectState(call, kind, clearance, Phase.SETTLED, approved, sent, tries, "", first);
  }

  private EffectState in(Phase next, String wait) {
    return new EffectState(call, kind, clearance, next, approved, sent, tries, wait, outcome);
  }

  private EffectState with(JsonObject data, UnaryOperator<Dispatch> change) {
    List<Dispatch> changed = new ArrayList<>(sent);
    int index = (int) data.get("dispatch").asLong() - 1;
    changed.set(index, change.apply(changed.get(index)));
    return with(List.copyOf(changed), tries);
  }

  private EffectState with(List<Dispatch> dispatches, int count) {
    return new EffectState(
        call, kind, clearance, phase, approved, dispatches, count, openWait, outcome);
  }

  public boolean isWrite() {
    return kind != EffectKind.READ;
  }

  /** Whether it is a call to a tool, and not to a model or to Writ itself. */
  public boolean isToTool(PlanValue plan) {
    Signature tool = plan.signatures().get(tool());
    return !tool().startsWith("writ.") && (tool == null || !tool.isModel());
  }

  /** Its tool's own tags. */
  public List<String> actions(PlanValue plan) {
    Signature tool = plan.signatures().get(tool());
    return tool == null ? Fields.texts(clearance.remarks(), "actions") : tool.actions();
  }

  @Override
  public List<String> reminders() {
    return Fields.texts(clearance.remarks(), "reminders");
  }

  @Override
  public Optional<String> shadow() {
    return Fields.unlessEmpty(Fields.text(clearance.remarks(), "shadow"));
  }

  /** Whether it was sent and nobody knows with what result. */
  public boolean isUnresolved() {
    return phase == Phase.SENT || phase == Phase.LOST || phase == Phase.IN_DOUBT;
  }

  /** Whether it waits for a finding, or is about to. */
  public boolean isUnknown() {
    return phase == Phase.LOST || phase == Phase.IN_DOUBT;
  }

  /** When the last request that has no known outcome can no longer take effect. */
  public Instant settlesAt(Duration settleTime) {
    return sent.stream()
        .filter(Dispatch::isUnresolved)
        .map(Dispatch::since)
        .max(Comparator.naturalOrder())
        .orElseThrow()
        .plus(settleTime);
  }

  /** Why the outcome of the last dispatch was unknown. */
  public String lossReason() {
    return sent.get(sent.size() - 1).reason();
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
    return clearance.input();
  }

  @Override
  public String decision() {
    return clearance.ruling().decision().toString();
  }

  @Override
  public Optional<String> rule() {
    return Fields.unlessEmpty(clearance.ruling().rule());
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
    String told = outcome == null ? null : outcome.told();
    return failure().map(why -> told == null ? why : new Failure(why.code(), told));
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
