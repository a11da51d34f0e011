package dev.writ.core.state;

import dev.writ.error.Failure;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import java.util.List;
import java.util.Optional;

/**
 * A call of a step that a derived run reuses, for the rules at that run's end. A request to a model
 * is left out, since those are large.
 */
public record PastCall(JsonObject json) implements Effect {
  /** The calls that a step made, in this run or in the one that its output is from. */
  public static List<Effect> of(RunState state, StepState step) {
    return step.reused
        ? state.setup().lineage().reused(step.id()).map(Lineage.Reused::calls).orElse(List.of())
        : step.effects.values().stream()
            .filter(effect -> !effect.tool().startsWith("writ."))
            .<Effect>map(effect -> effect)
            .toList();
  }

  static JsonObject toJson(Effect call) {
    return call.failure()
        .map(Fields::error)
        .orElse(JsonObject.EMPTY)
        .with("step", call.step())
        .with("tool", call.tool())
        .with("input", call.tool().startsWith("model:") ? JsonNull.NULL : call.input())
        .with("decision", call.decision())
        .with("rule", call.rule().orElse(null))
        .with("idempotencyKey", call.idempotencyKey())
        .with("dispatches", call.dispatches())
        .with("output", call.output().orElse(null))
        .with("simulated", call.simulated() ? true : null);
  }

  @Override
  public String step() {
    return Fields.text(json, "step");
  }

  @Override
  public String tool() {
    return Fields.text(json, "tool");
  }

  @Override
  public JsonValue input() {
    return json.get("input");
  }

  @Override
  public String decision() {
    return Fields.text(json, "decision");
  }

  @Override
  public Optional<String> rule() {
    return Fields.unlessEmpty(Fields.text(json, "rule"));
  }

  @Override
  public String idempotencyKey() {
    return Fields.text(json, "idempotencyKey");
  }

  @Override
  public int dispatches() {
    return (int) json.get("dispatches").asLong();
  }

  @Override
  public Optional<JsonValue> output() {
    return json.find("output");
  }

  @Override
  public Optional<Failure> failure() {
    return Optional.ofNullable(Fields.failure(json));
  }

  @Override
  public boolean simulated() {
    return Fields.flag(json, "simulated");
  }
}
