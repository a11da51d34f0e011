package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.core.policy.Ruling;
import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the gate made of a call.
 *
 * @param input the arguments in their final form, which rules, the approver and the tool all see
 * @param normalised the arguments before a resolver changed them, if its type had changed them too
 * @param refusal present exactly when the ruling denies, unless the call was only reported
 * @param told what a model gets in place of the refusal's message, if that is not meant for one
 * @param kind of this call, if the tool decides that call by call
 * @param businessKey in Unicode's normal form C, or the empty string
 * @param remarks what decides nothing: reminders, a shadowed ruling, and the details of a call that
 *     was only reported
 */
public record Clearance(
    JsonValue input,
    @Nullable JsonValue normalised,
    Ruling ruling,
    @Nullable Failure refusal,
    @Nullable String told,
    @Nullable EffectKind kind,
    String businessKey,
    JsonObject remarks) {
  public Clearance {
    businessKey = Normalizer.normalize(businessKey, Normalizer.Form.NFC);
  }

  /** Of a call that is not refused. */
  public static Clearance of(
      JsonValue input, Ruling ruling, @Nullable EffectKind kind, String businessKey) {
    return new Clearance(input, null, ruling, null, null, kind, businessKey, JsonObject.EMPTY);
  }

  public static Clearance allowed(JsonValue input) {
    return of(input, Ruling.ALLOWED, null, "");
  }

  public static Clearance refused(JsonValue input, String rule, Failure why) {
    return refused(input, rule, why, why.message());
  }

  public static Clearance refused(JsonValue input, String rule, Failure why, String told) {
    return new Clearance(input, null, Ruling.deny(rule), why, told, null, "", JsonObject.EMPTY);
  }

  public Clearance with(Ruling other, JsonObject otherRemarks) {
    return new Clearance(input, normalised, other, refusal, told, kind, businessKey, otherRemarks);
  }

  /** The same, without the secrets that an exception's text may have brought into a refusal. */
  public Clearance masked(UnaryOperator<String> mask) {
    return refusal == null
        ? this
        : new Clearance(
            input,
            normalised,
            ruling,
            new Failure(refusal.code(), mask.apply(refusal.message())),
            told == null ? null : mask.apply(told),
            kind,
            businessKey,
            remarks);
  }

  public Clearance resolvedFrom(JsonValue earlier) {
    return new Clearance(input, earlier, ruling, refusal, told, kind, businessKey, remarks);
  }

  /** The event that brings the effect into the run. */
  public Draft requested(Call call) {
    return EventType.EFFECT_REQUESTED.draft(
        call,
        (refusal == null ? Json.object() : Fields.error(refusal, told))
            .with("tool", call.tool())
            .with("input", call.input())
            .with("inputDigest", call.inputDigest())
            .with("idempotencyKey", call.idempotencyKey())
            .with("resolved", input.equals(call.input()) ? null : input)
            .with("normalised", normalised)
            .with("kind", kind == null ? null : kind.toString())
            .with("businessKey", Fields.unlessEmpty(businessKey).orElse(null))
            .with("remarks", remarks.members().isEmpty() ? null : remarks)
            .with("decision", ruling.decision().toString())
            .with("rule", Fields.unlessEmpty(ruling.rule()).orElse(null)));
  }

  static Clearance of(JsonObject data) {
    String rule = Fields.text(data, "rule");
    Ruling ruling =
        switch (data.get("decision").asText()) {
          case "allow" -> Ruling.ALLOWED;
          case "ask" -> Ruling.ask(rule, null);
          default -> Ruling.deny(rule);
        };
    EffectKind kind =
        Arrays.stream(EffectKind.values())
            .filter(known -> known.toString().equals(Fields.text(data, "kind")))
            .findAny()
            .orElse(null);
    return new Clearance(
        data.find("resolved").orElse(data.get("input")),
        data.find("normalised").orElse(null),
        ruling,
        Fields.failure(data),
        Fields.told(data),
        kind,
        Fields.text(data, "businessKey"),
        data.find("remarks").orElse(JsonObject.EMPTY).asObject());
  }
}
