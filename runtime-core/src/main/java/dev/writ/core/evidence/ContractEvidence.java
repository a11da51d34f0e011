package dev.writ.core.evidence;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.guard.Receipt;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Calls;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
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
public final class ContractEvidence {
  private ContractEvidence() {}

  /**
   * The contracts whose evidence a step must show. A flow's is due at the end, and from an agent
   * that no other step waits for.
   */
  public static List<ContractValue> dueFrom(RunState state, StepState step) {
    PlanValue plan = state.setup().plan();
    StepState whole = step.isAttempt() ? step.owner().orElseThrow() : step;
    boolean last =
        step.spec().isFinal()
            || (step.spec().uses().startsWith("agent:")
                && whole.owner().isEmpty()
                && !whole.isNeeded());
    return Stream.concat(
            plan.contract().filter(unused -> last).stream(), plan.contractsOf(step.spec()).stream())
        .filter(ContractEvidence::requiresEvidence)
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
    List<Receipt> receipts = new ArrayList<>(state.attested());
    state
        .calls()
        .all()
        .forEach(
            call ->
                receipt(state.setup(), call, state.calls().entry(call.id()))
                    .ifPresent(receipts::add));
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

  private static Optional<Receipt> receipt(RunSetup run, CallState effect, Calls.Entry place) {
    long start = place.began();
    JsonValue result = effect.output().orElse(null);
    if (effect.tool().equals(Intrinsics.SIGNAL) && result != null) {
      return Optional.of(
          new Receipt.Call(
              effect.tool(),
              List.of("user"),
              false,
              JsonObject.EMPTY,
              true,
              result,
              start,
              place.ended()));
    } else if (!effect.isToTool(run.plan())) {
      return Optional.empty();
    }
    // A harness may report no result for an edit, and makes a call that was denied only if it then
    // reports one.
    boolean observed = run.mode() == RunMode.OBSERVE;
    boolean made =
        observed
            ? effect.outcome() != null
                || effect.authorization().ruling().decision() != Ruling.Decision.DENY
            : effect.dispatches() > 0;
    return Optional.of(
        new Receipt.Call(
            effect.tool(),
            effect.actions(run.plan()),
            effect.isWrite() || effect.authorization().remarks().reported().undeclared(),
            effect.input(),
            made,
            result,
            start,
            effect.outcome() != null ? place.ended() : observed ? start : Receipt.OPEN));
  }
}
