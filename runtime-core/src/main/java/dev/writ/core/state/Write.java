package dev.writ.core.state;

import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import java.text.Normalizer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code once} or {@code keyed} write that an earlier attempt or run made, or may have made.
 *
 * @param step the step's path, without the attempt
 * @param input kept only for a write with a business key, to say what was done under that key
 * @param outcome what a call with the same key gets; null if the write failed and may have changed
 *     something
 * @param fingerprint of the step and the input that it had
 * @param definition of the step as its manifest had it
 */
public record Write(
    String step,
    String tool,
    String inputDigest,
    String key,
    String businessKey,
    @Nullable JsonValue input,
    @Nullable JsonObject outcome,
    String fingerprint,
    String definition) {
  /** A write with one of these failures happened, and only its result was unusable. */
  private static final Set<ErrorCode> UNUSABLE =
      Set.of(ErrorCode.INVALID_OUTPUT, ErrorCode.LIMIT_EXCEEDED);

  public Write {
    businessKey = Normalizer.normalize(businessKey, Normalizer.Form.NFC);
  }

  /** The write that a settled effect made, if it made one that is not safe to send again. */
  public static Optional<Write> of(StepState step, EffectState effect, PlanValue plan) {
    EffectState.Outcome outcome = effect.outcome();
    Signature tool = plan.signatures().get(effect.tool());
    if (outcome == null
        || !outcome.mayHaveChanged()
        || effect.dispatches() == 0
        || tool == null
        || tool.isModel()
        || effect.kind() == EffectKind.READ
        || effect.kind() == EffectKind.IDEMPOTENT) {
      return Optional.empty();
    }
    Failure failure = outcome.failure();
    JsonObject again =
        failure == null || UNUSABLE.contains(failure.code()) ? outcome.toJson() : null;
    if (again == null && effect.kind() == EffectKind.KEYED) {
      return Optional.empty();
    }
    return Optional.of(
        new Write(
            effect.step(),
            effect.tool(),
            effect.call().inputDigest(),
            effect.idempotencyKey(),
            effect.clearance().businessKey(),
            effect.clearance().businessKey().isEmpty() ? null : effect.input(),
            again,
            fingerprint(step.spec, step.input(), plan),
            fingerprint(step.spec, step.spec.written(), plan)));
  }

  /**
   * A digest of what a step reads: its input and what it uses, and for a model the tools'
   * descriptions too.
   */
  public static String fingerprint(StepSpec spec, JsonValue input, PlanValue plan) {
    List<Signature> used =
        Stream.concat(
                Stream.of(spec.uses()), Signature.reach(spec.uses(), plan.signatures()).stream())
            .distinct()
            .map(plan.signatures()::get)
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
                                ? signature.toJson().with("asks", null)
                                : signature.pinned())
                    .toList()))
        .digest();
  }

  public boolean isApplied() {
    return outcome != null;
  }

  JsonObject toJson() {
    return Json.object()
        .with("step", step)
        .with("tool", tool)
        .with("inputDigest", inputDigest)
        .with("key", key)
        .with("businessKey", Fields.unlessEmpty(businessKey).orElse(null))
        .with("input", input)
        .with("outcome", outcome)
        .with("fingerprint", fingerprint)
        .with("definition", definition);
  }

  static Write fromJson(JsonObject json) {
    return new Write(
        Fields.text(json, "step"),
        Fields.text(json, "tool"),
        Fields.text(json, "inputDigest"),
        Fields.text(json, "key"),
        Fields.text(json, "businessKey"),
        json.find("input").orElse(null),
        json.find("outcome").map(JsonValue::asObject).orElse(null),
        Fields.text(json, "fingerprint"),
        Fields.text(json, "definition"));
  }
}
