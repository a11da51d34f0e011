package dev.writ.core.decide;

import dev.writ.core.event.Lineage.Write;
import dev.writ.core.event.Outcome;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** What the writes of earlier attempts and of source runs mean for a new call. */
public final class EarlierWrites {
  /** A write with one of these failures happened, and only its result was unusable. */
  private static final Set<ErrorCode> UNUSABLE =
      Set.of(ErrorCode.INVALID_OUTPUT, ErrorCode.LIMIT_EXCEEDED);

  private final RunState state;
  private final CallState call;
  private final StepState step;
  private final List<Write> earlier;

  EarlierWrites(RunState state, CallState call) {
    this.state = state;
    this.call = call;
    this.step = state.step(call.id().step());
    this.earlier = new ArrayList<>(state.calls().inheritedLike(call));
    for (StepState attempt : step.isAttempt() ? step.siblings() : List.<StepState>of()) {
      if (!attempt.equals(step)) {
        attempt.calls().values().stream()
            .filter(other -> other.tool().equals(call.tool()))
            .forEach(other -> madeBy(state, other).ifPresent(earlier::add));
      }
    }
  }

  /** The write that a settled call made, if it made one that is not safe to send again. */
  public static Optional<Write> madeBy(RunState state, CallState call) {
    Outcome outcome = call.outcome();
    PlanValue plan = state.setup().plan();
    if (outcome == null
        || !outcome.mayHaveChanged()
        || call.dispatches() == 0
        || !call.isToTool(plan)
        || call.kind() == EffectKind.READ
        || call.kind() == EffectKind.IDEMPOTENT) {
      return Optional.empty();
    }
    boolean applied = outcome.failure() == null || UNUSABLE.contains(outcome.failure().code());
    if (!applied && call.kind() == EffectKind.KEYED) {
      return Optional.empty();
    }
    StepState step = state.step(call.id().step());
    String businessKey = call.authorization().businessKey();
    return Optional.of(
        new Write(
            call.step(),
            call.tool(),
            call.call().inputDigest(),
            call.idempotencyKey(),
            businessKey,
            businessKey.isEmpty() ? null : call.input(),
            applied ? outcome : null,
            fingerprint(step.spec(), step.input(), plan.signatures()),
            fingerprint(step.spec(), step.spec().written(), plan.signatures())));
  }

  /**
   * A digest of what a step reads: its input and what it uses, and for a model the tools'
   * descriptions too.
   */
  public static String fingerprint(
      StepSpec spec, JsonValue input, Map<String, Signature> signatures) {
    List<Signature> used =
        Signature.reach(spec.uses(), signatures).stream()
            .map(signatures::get)
            .filter(Objects::nonNull)
            .toList();
    boolean readByModel = used.stream().anyMatch(Signature::isModel);
    return Json.from(
            List.of(
                spec.uses(),
                input,
                used.stream()
                    .map(
                        signature ->
                            readByModel
                                ? signature
                                    .toJson()
                                    .with("asks", null)
                                    .with("agent", null)
                                    .with("trust", null)
                                : signature.pinned())
                    .toList()))
        .digest();
  }

  /** The same write, or one with the call's business key, if that was applied. */
  Optional<Write> applied() {
    return earlier.stream()
        .filter(write -> write.isApplied() && isRepeatedBy(write, call))
        .findFirst();
  }

  private static boolean isRepeatedBy(Write write, CallState call) {
    return write.tool().equals(call.tool())
        && (write.key().equals(call.idempotencyKey())
            || (!write.businessKey().isEmpty()
                && write.businessKey().equals(call.authorization().businessKey())));
  }

  /**
   * Asks if the call could be an earlier write in other words, or would follow one that failed
   * halfway.
   */
  Ruling ruling() {
    for (Write write :
        call.kind() == EffectKind.ONCE || call.kind() == EffectKind.KEYED
            ? earlier
            : List.<Write>of()) {
      boolean sameStep = write.step().equals(call.step());
      if (sameStep && !write.isApplied()) {
        return Ruling.ask(
            "an earlier call of this step to "
                + write.tool()
                + " failed, and may have changed something",
            null);
      } else if (sameStep
          ? step.calls().values().stream().noneMatch(other -> isRepeatedBy(write, other))
          : write.inputDigest().equals(call.call().inputDigest())
              && state.setup().lineage().reused(write.step()).isEmpty()) {
        return Ruling.ask(
            "step "
                + write.step()
                + " has already made a call to "
                + write.tool()
                + ", which this one may repeat",
            null);
      }
    }
    return Ruling.ALLOWED;
  }
}
