package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.core.policy.Ruling;
import dev.writ.error.Failure;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.EffectKind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the gate made of a call.
 *
 * @param input the arguments in their final form, which rules, the approver and the tool all see
 * @param refusal present exactly when the ruling denies, unless the call was only reported
 * @param kind of this call, if the tool decides that call by call
 * @param businessKey or the empty string
 * @param remarks what decides nothing: reminders, a shadowed ruling, and the details of a call that
 *     was only reported
 */
public record Clearance(
    JsonValue input,
    Ruling ruling,
    @Nullable Failure refusal,
    @Nullable EffectKind kind,
    String businessKey,
    JsonObject remarks) {
  public Clearance(
      JsonValue input,
      Ruling ruling,
      @Nullable Failure refusal,
      @Nullable EffectKind kind,
      String businessKey) {
    this(input, ruling, refusal, kind, businessKey, JsonObject.EMPTY);
  }

  public static Clearance refused(JsonValue input, String rule, Failure why) {
    return new Clearance(input, Ruling.deny(rule), why, null, "");
  }

  /** The event that brings the effect into the run. */
  public Draft requested(Call call) {
    return EventType.EFFECT_REQUESTED.draft(
        call,
        (refusal == null ? Json.object() : Fields.error(refusal))
            .with("tool", call.tool())
            .with("input", call.input())
            .with("inputDigest", call.inputDigest())
            .with("idempotencyKey", call.idempotencyKey())
            .with("resolved", input.equals(call.input()) ? null : input)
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
        ruling,
        Fields.failure(data),
        kind,
        Fields.text(data, "businessKey"),
        data.find("remarks").orElse(JsonObject.EMPTY).asObject());
  }
}
