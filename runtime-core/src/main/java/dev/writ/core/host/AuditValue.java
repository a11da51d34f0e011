package dev.writ.core.host;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.RuleScope;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.RunFacts;
import dev.writ.core.policy.TraceValue;
import dev.writ.core.policy.Traces;
import dev.writ.core.state.CallState;
import dev.writ.run.Audit;
import dev.writ.run.Effect;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.tool.EffectKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A tally of a run's calls. */
record AuditValue(Map<String, Long> decisions, List<Finding> findings) implements Audit {
  private record FindingValue(String kind, Effect effect, String reason) implements Finding {}

  /** Under what the run recorded or, if one is given, under a policy's rules alone. */
  static Audit of(
      PlanValue plan, List<CallState> effects, RunFacts run, @Nullable PolicyValue other) {
    Map<String, Long> decisions = new LinkedHashMap<>();
    Arrays.stream(Ruling.Decision.values())
        .forEach(decision -> decisions.put(decision.toString(), 0L));
    List<Finding> findings = new ArrayList<>();
    Set<List<Object>> writes = new HashSet<>();
    for (CallState effect : effects) {
      if (!effect.tool().startsWith("writ.")) {
        RunFacts then =
            new RunFacts(
                run.given(), run.byHost(), Behaviour.CURRENT, run.successes(), effect.position());
        Traces traces = new Traces();
        Ruling ruling =
            other == null
                ? effect.authorization().ruling()
                : PolicyValue.judge(
                    List.of(other),
                    effect.tool(),
                    effect.actions(plan),
                    effect.input(),
                    layer -> new RuleScope(then, then.given(), layer, traces));
        decisions.merge(ruling.decision().toString(), effect.isToTool(plan) ? 1L : 0L, Long::sum);
        if (ruling.decision() != Ruling.Decision.ALLOW) {
          findings.add(
              new FindingValue(
                  ruling.decision().toString(),
                  effect,
                  ruling.rule()
                      + TraceValue.untrusted(
                          other == null
                              ? effect.authorization().remarks().traces()
                              : traces.all())));
        }
      }
      boolean unsafeToRepeat =
          effect.isToTool(plan)
              && (effect.kind() == EffectKind.ONCE || effect.kind() == EffectKind.KEYED);
      if (unsafeToRepeat && !writes.add(List.of(effect.tool(), effect.input()))) {
        findings.add(
            new FindingValue(
                "repeated_write",
                effect,
                "An identical call to " + effect.tool() + " was requested before."));
      }
      if (other == null) {
        recorded(effect, findings);
      }
    }
    return new AuditValue(Collections.unmodifiableMap(decisions), List.copyOf(findings));
  }

  private static void recorded(CallState effect, List<Finding> findings) {
    effect.shadow().ifPresent(would -> findings.add(new FindingValue("shadow", effect, would)));
    if (effect.tool().equals(Intrinsics.USAGE)) {
      effect
          .rule()
          .ifPresent(
              limit ->
                  findings.add(
                      new FindingValue(
                          "budget", effect, "The run would have been stopped here by " + limit)));
    }
    effect
        .authorization()
        .remarks()
        .reported()
        .overBudget()
        .forEach(
            counter ->
                findings.add(
                    new FindingValue(
                        "budget",
                        effect,
                        "The budget for " + counter + " would have stopped the run here.")));
    Verifications.in(List.of(effect)).stream()
        .map(
            decision ->
                decision.vote().result() != Vote.Result.PASS
                    ? decision.vote()
                    : decision.ballots().stream()
                        .filter(ballot -> ballot.rule().equals(Verifications.CONTRACT))
                        .map(Verification.Ballot::vote)
                        .findAny()
                        .orElse(Vote.pass()))
        .filter(vote -> vote.result() != Vote.Result.PASS)
        .forEach(vote -> findings.add(new FindingValue("verification", effect, vote.toString())));
  }
}
