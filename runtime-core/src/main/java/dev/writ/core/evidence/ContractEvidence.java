package dev.writ.core.evidence;

import dev.writ.core.event.CallId;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.evidence.Verifications.BallotValue;
import dev.writ.core.guard.Completion;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.guard.Proof;
import dev.writ.core.guard.Receipt;
import dev.writ.core.guard.StandingEvidence;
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
import dev.writ.verify.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run's calls and attestations show to a contract. It reads only the events that are new
 * since it was last asked.
 */
public final class ContractEvidence {
  /** Recording all that stands at each decision would make a history quadratic in size. */
  private static final int MAX_RECORDED = 20;

  private final RunState state;
  private final Map<CallId, Receipt> receipts = new HashMap<>();
  private @Nullable StandingEvidence standing;
  private int attestationsRead;
  private int changesRead;

  private ContractEvidence(RunState state) {
    this.state = state;
  }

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
        .filter(ContractValue::requiresEvidence)
        .toList();
  }

  /** The evidence that stands in the whole run now. */
  public static StandingEvidence standing(RunState state) {
    return state.index(ContractEvidence.class, ContractEvidence::new).catchUp();
  }

  /**
   * What a decision records: advice on each requirement that is {@code missing}, and as {@code
   * standing} the newest evidence with whatever older evidence meets a requirement.
   */
  public static JsonObject check(RunState state, List<ContractValue> contracts) {
    StandingEvidence standing = standing(state);
    List<Proof> newest = standing.newest(MAX_RECORDED);
    Set<Proof> shown = new LinkedHashSet<>();
    Map<String, String> missing = new HashMap<>();
    for (ContractValue contract : contracts) {
      Completion completion = contract.check(standing);
      completion.met().stream().filter(proof -> !newest.contains(proof)).forEach(shown::add);
      completion.missing().forEach(gap -> missing.put(gap.id(), gap.advice()));
    }
    return Json.object()
        .with("standing", Stream.concat(shown.stream(), newest.stream()).toList())
        .with("missing", missing);
  }

  /** The advice in what {@link #check} gave, by requirement. */
  public static Map<String, String> missing(JsonValue checked) {
    Map<String, String> missing = new TreeMap<>();
    JsonObject recorded = checked.asObject().get("missing").asObject();
    recorded.members().forEach((id, advice) -> missing.put(id, advice.asText()));
    return Collections.unmodifiableMap(missing);
  }

  /** The vote on what {@link #check} gave. */
  public static BallotValue ballot(JsonValue checked) {
    List<String> gaps = new ArrayList<>();
    missing(checked)
        .forEach((id, advice) -> gaps.add("The contract requires " + id + ". " + advice));
    return BallotValue.builtIn(
        Verifications.CONTRACT, Rule.Category.EVIDENCE, Verifications.failIfAny(gaps));
  }

  private StandingEvidence catchUp() {
    RunSetup run = state.setup();
    List<PolicyValue> policies = run.policies(state.ceiling());
    // Another ceiling may classify the earlier calls differently, so they are all read again.
    if (standing == null || !standing.policies().equals(policies)) {
      standing = new StandingEvidence(policies, run.workspace(), run.behaviour());
      receipts.clear();
      attestationsRead = 0;
      changesRead = 0;
    }
    while (attestationsRead < state.attested().size()) {
      standing.add(state.attested().get(attestationsRead++));
    }
    while (changesRead < state.calls().changes().size()) {
      CallId id = state.calls().changes().get(changesRead++);
      Receipt now = receipt(state.calls().get(id), state.calls().entry(id));
      Receipt before = now == null ? receipts.remove(id) : receipts.put(id, now);
      if (!Objects.equals(before, now)) {
        Optional.ofNullable(before).ifPresent(standing::remove);
        Optional.ofNullable(now).ifPresent(standing::add);
      }
    }
    return standing;
  }

  private @Nullable Receipt receipt(CallState call, Calls.Entry place) {
    PlanValue plan = state.setup().plan();
    long start = place.began();
    JsonValue result = call.output().orElse(null);
    if (call.tool().equals(Intrinsics.SIGNAL) && result != null) {
      return new Receipt.Call(
          call.tool(),
          List.of("user"),
          false,
          JsonObject.EMPTY,
          true,
          result,
          start,
          place.ended());
    } else if (!call.isToTool(plan)) {
      return null;
    }
    // A host may never report the result of an edit, so an observed call counts as made at once.
    // A denied one counts only if a result is reported for it all the same.
    boolean observed = state.setup().mode() == RunMode.OBSERVE;
    boolean denied = call.authorization().ruling().decision() == Ruling.Decision.DENY;
    boolean made = observed ? call.outcome() != null || !denied : call.dispatches() > 0;
    boolean writes = call.isWrite() || call.authorization().remarks().reported().undeclared();
    long end = call.outcome() != null ? place.ended() : observed ? start : Receipt.OPEN;
    return new Receipt.Call(
        call.tool(), call.actions(plan), writes, call.input(), made, result, start, end);
  }
}
