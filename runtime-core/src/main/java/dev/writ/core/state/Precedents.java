package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Draft;
import dev.writ.core.policy.Ruling;
import dev.writ.json.Json;
import dev.writ.tool.EffectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides what the writes of earlier attempts and source runs mean for a new call. */
public final class Precedents {
  private final RunState state;
  private final EffectState effect;
  private final StepState step;
  private final List<Write> earlier = new ArrayList<>();

  public Precedents(RunState state, EffectState effect) {
    this.state = state;
    this.effect = effect;
    this.step = state.step(effect.call().step());
    earlier.addAll(state.setup().lineage().writesLike(effect));
    for (StepState attempt : step.isAttempt() ? step.group.members : List.<StepState>of()) {
      attempt.effects.values().stream()
          .filter(other -> !attempt.equals(step) && other.tool().equals(effect.tool()))
          .forEach(other -> Write.of(attempt, other, state.setup().plan()).ifPresent(earlier::add));
    }
  }

  /**
   * The idempotency key of a write. It leaves out the attempt, the run and the call's place among
   * its step's other calls, so it holds wherever the write is asked for again, until the write is
   * undone.
   */
  public static String key(
      RunSetup run, String step, String tool, String inputDigest, int occurrence) {
    KeyScope scope = run.keyScope();
    List<Object> parts =
        new ArrayList<>(
            List.of(
                run.tenant().name(),
                scope.run().value(),
                StepState.withoutAttempt(step),
                tool,
                inputDigest,
                occurrence));
    if (scope.flow() != null) {
      parts.add(scope.flow());
    }
    String key = shortDigest(parts);
    while (run.lineage().retired().contains(key)) {
      key = shortDigest(key);
    }
    return key;
  }

  private static String shortDigest(Object value) {
    String digest = Json.from(value).digest();
    return digest.substring(digest.length() - 32);
  }

  /**
   * The event that answers the call from the same write, or one with its business key, if that was
   * applied.
   */
  public Optional<Draft> alreadyApplied() {
    return earlier.stream()
        .filter(write -> write.isApplied() && isRepeatedBy(write, effect))
        .findFirst()
        .map(
            write ->
                Effects.repeated(
                    effect,
                    write.inputDigest().equals(effect.call().inputDigest())
                        || effect.input().equals(write.input()),
                    write.input(),
                    requireNonNull(write.outcome()),
                    write.step()));
  }

  private static boolean isRepeatedBy(Write write, EffectState call) {
    return write.tool().equals(call.tool())
        && (write.key().equals(call.idempotencyKey())
            || (!write.businessKey().isEmpty()
                && write.businessKey().equals(call.clearance().businessKey())));
  }

  /**
   * Asks if the call could be an earlier write in other words, or would follow one that failed
   * halfway.
   */
  public Ruling ruling() {
    for (Write write :
        effect.kind() == EffectKind.ONCE || effect.kind() == EffectKind.KEYED
            ? earlier
            : List.<Write>of()) {
      boolean sameStep = write.step().equals(effect.step());
      if (sameStep && !write.isApplied()) {
        return Ruling.ask(
            "an earlier call of this step to "
                + write.tool()
                + " failed, and may have changed something",
            null);
      } else if (sameStep
          ? step.effects.values().stream().noneMatch(call -> isRepeatedBy(write, call))
          : write.inputDigest().equals(effect.call().inputDigest())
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
