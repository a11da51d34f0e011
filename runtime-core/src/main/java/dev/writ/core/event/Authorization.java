package dev.writ.core.event;

import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.TraceValue;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the gate made of a call.
 *
 * @param input the arguments in their final form, which rules, the approver and the tool all see
 * @param normalised the arguments before a resolver changed them, if their type had changed them
 *     too
 * @param refusal present exactly when the ruling denies, unless the call was only reported
 * @param kind of this call, if the tool decides that call by call
 * @param businessKey in Unicode's normal form C, or the empty string
 */
public record Authorization(
    JsonValue input,
    @Nullable JsonValue normalised,
    Ruling ruling,
    @Nullable Outcome refusal,
    @Nullable EffectKind kind,
    String businessKey,
    Remarks remarks) {
  /**
   * What decides nothing.
   *
   * @param shadow what a shadowed contract would have decided, or the empty string
   */
  public record Remarks(
      List<String> reminders, String shadow, Reported reported, List<TraceValue> traces) {
    public static final Remarks NONE = new Remarks(List.of(), "", Reported.NOTHING, List.of());
  }

  /**
   * The details of a call that the host of an observed run reported.
   *
   * @param id the host's own id of the call
   * @param undeclared whether no tool of its name is registered
   * @param overBudget the counters that it took past their limits
   */
  public record Reported(
      String id,
      boolean undeclared,
      List<String> actions,
      Map<String, BigDecimal> counted,
      List<String> overBudget) {
    public static final Reported NOTHING = new Reported("", false, List.of(), Map.of(), List.of());
  }

  public Authorization {
    businessKey = Normalizer.normalize(businessKey, Normalizer.Form.NFC);
  }

  /** Of a call that is not refused. */
  public static Authorization of(
      JsonValue input, Ruling ruling, @Nullable EffectKind kind, String businessKey) {
    return new Authorization(input, null, ruling, null, kind, businessKey, Remarks.NONE);
  }

  public static Authorization allowed(JsonValue input) {
    return of(input, Ruling.ALLOWED, null, "");
  }

  public static Authorization refused(JsonValue input, GateCheck by, Failure why) {
    return refused(input, by, why, why.message());
  }

  public static Authorization refused(JsonValue input, GateCheck by, Failure why, String told) {
    return refused(input, by.storedName(), why, told);
  }

  public static Authorization refused(JsonValue input, String rule, Failure why, String told) {
    return new Authorization(
        input, null, Ruling.deny(rule), Outcome.failed(why, told, false), null, "", Remarks.NONE);
  }

  public boolean isDecidedBy(GateCheck check) {
    return ruling.rule().equals(check.storedName());
  }

  public Authorization with(Ruling other, Remarks otherRemarks) {
    return new Authorization(input, normalised, other, refusal, kind, businessKey, otherRemarks);
  }

  public Authorization resolvedFrom(JsonValue earlier) {
    return new Authorization(input, earlier, ruling, refusal, kind, businessKey, remarks);
  }

  /** The same, without the secrets that an exception's text may have brought into a refusal. */
  public Authorization masked(UnaryOperator<String> mask) {
    Failure why = refusal == null ? null : refusal.failure();
    return refusal == null || why == null
        ? this
        : refused(
                input,
                ruling.rule(),
                new Failure(why.code(), mask.apply(why.message())),
                mask.apply(refusal.told()))
            .with(Ruling.deny(ruling.rule()), remarks);
  }
}
