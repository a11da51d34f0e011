package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.guard.ContractValue;
import dev.writ.core.guard.Receipt;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a run's events show to a contract: when each call began and ended, and what the host has
 * attested.
 */
public final class Receipts {
  private final Map<List<String>, Long> starts = new HashMap<>();
  private final Map<List<String>, Long> ends = new HashMap<>();
  private final List<Receipt> attested = new ArrayList<>();
  private long position;

  /**
   * Follows an event about an effect. A call begins when it is requested or, after an approval,
   * sent.
   */
  void follow(EventType type, EffectState effect) {
    List<String> key = key(effect);
    position++;
    if (type == EventType.EFFECT_REQUESTED
        || (type == EventType.EFFECT_INTENT && effect.dispatches() == 1)) {
      starts.put(key, position);
    }
    if (effect.outcome() != null) {
      ends.putIfAbsent(key, position);
    }
  }

  void attested(JsonObject data) {
    attested.add(
        new Receipt.Attestation(
            Fields.text(data, "kind"), data.get("details").asObject(), ++position));
  }

  private static List<String> key(EffectState effect) {
    return List.of(effect.call().step(), effect.call().key());
  }

  /** The event in which the host vouches for something that no call shows. */
  public static List<Draft> attest(RunState state, String kind, JsonValue details, Actor actor) {
    if (state.status().isFinished()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Run " + state.setup().id() + " has finished, and takes no more evidence.");
    }
    Receipt.Attestation word = new Receipt.Attestation(kind, details.asObject(), 0);
    return List.of(
        EventType.EVIDENCE_ATTESTED.draft(
            actor.addTo(Json.object().with("kind", word.kind()).with("details", word.details()))));
  }

  /**
   * The contracts whose evidence a step must show. A flow's is due at the end, and from an agent
   * that no other step waits for.
   */
  public static List<ContractValue> dueFrom(RunState state, StepState step) {
    PlanValue plan = state.setup().plan();
    StepState whole = step.isAttempt() ? step.owner().orElseThrow() : step;
    boolean last =
        step.spec.isFinal()
            || (step.spec.uses().startsWith("agent:")
                && whole.owner().isEmpty()
                && whole.dependents.isEmpty());
    return Stream.concat(
            plan.contract().filter(unused -> last).stream(), plan.contractsOf(step.spec).stream())
        .filter(Receipts::requiresEvidence)
        .toList();
  }

  static boolean requiresEvidence(ContractValue contract) {
    return contract.toJson().find("completion_evidence").isPresent();
  }

  /**
   * The evidence that stands in the whole run now, and what each requirement that it does not meet
   * takes.
   */
  public static JsonObject weigh(RunState state, List<ContractValue> contracts) {
    Receipts own = state.receipts();
    List<Receipt> receipts = new ArrayList<>(own.attested);
    state.effects().forEach(effect -> own.receipt(state.setup(), effect).ifPresent(receipts::add));
    List<PolicyValue> policies = state.setup().policies(state.ceiling());
    Map<String, String> missing = new HashMap<>();
    contracts.forEach(
        contract ->
            contract
                .check(receipts, state.setup().workspace(), policies, state.setup().textForm())
                .missing()
                .forEach(gap -> missing.put(gap.id(), gap.advice())));
    return Json.object()
        .with(
            "standing",
            ContractValue.evidence(
                receipts, state.setup().workspace(), policies, state.setup().textForm()))
        .with("missing", missing);
  }

  private Optional<Receipt> receipt(RunSetup run, EffectState effect) {
    long start = requireNonNull(starts.get(key(effect)));
    JsonValue result = effect.output().orElse(null);
    if (effect.tool().equals(Pauses.SIGNAL) && result != null) {
      return Optional.of(
          new Receipt.Call(
              effect.tool(),
              List.of("user"),
              false,
              JsonObject.EMPTY,
              true,
              result,
              start,
              ends.getOrDefault(key(effect), start)));
    } else if (!effect.isToTool(run.plan())) {
      return Optional.empty();
    }
    // A harness may report no result for an edit, and makes a call that was denied only if it then
    // reports one.
    boolean observed = run.mode() == RunMode.OBSERVE;
    boolean made =
        observed
            ? effect.outcome() != null
                || effect.clearance().ruling().decision() != Ruling.Decision.DENY
            : effect.dispatches() > 0;
    return Optional.of(
        new Receipt.Call(
            effect.tool(),
            effect.actions(run.plan()),
            effect.isWrite() || Fields.flag(effect.clearance().remarks(), "undeclared"),
            effect.input(),
            made,
            result,
            start,
            ends.getOrDefault(key(effect), observed ? start : Receipt.OPEN)));
  }
}
