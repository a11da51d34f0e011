package dev.writ.core.plan;

import dev.writ.core.policy.PolicyValue;
import dev.writ.flow.Plan;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Counts the most that a plan can do. Its sums stop at the largest long and never wrap. */
final class Tally {

  private final PlanValue root;
  private final Set<String> unbounded = new LinkedHashSet<>();
  private final List<String> asking = new ArrayList<>();
  private long steps;
  private long toolCalls;
  private long modelCalls;
  private long approvals;

  private record Totals(
      long steps,
      long toolCalls,
      long modelCalls,
      long approvals,
      List<String> unbounded,
      List<String> asking)
      implements Plan.WorstCase {}

  private Tally(PlanValue root) {
    this.root = root;
  }

  static Plan.WorstCase of(PlanValue plan) {
    Tally sum = new Tally(plan);
    sum.addFlow(plan, "", 1, List.of());
    sum.addRules(StepSpec.FINAL, StepSpec.FINAL.id());
    List<String> unbounded = List.copyOf(sum.unbounded);
    List<String> asking = List.copyOf(sum.asking);
    return new Totals(sum.steps, sum.toolCalls, sum.modelCalls, sum.approvals, unbounded, asking);
  }

  static long plus(long a, long b) {
    return a > Long.MAX_VALUE - b ? Long.MAX_VALUE : a + b;
  }

  static long times(long a, long b) {
    return b != 0 && a > Long.MAX_VALUE / b ? Long.MAX_VALUE : a * b;
  }

  private void addFlow(PlanValue flow, String prefix, long entries, List<PolicyValue> callers) {
    Rules rules = new Rules(flow, callers);
    for (StepSpec spec : flow.specs()) {
      long starts = times(entries, spec.starts());
      steps = plus(steps, starts);
      if (spec.flow() != null) {
        addFlow(spec.flow(), prefix + spec.id() + "/", starts, rules.policies());
      } else {
        addCalls(spec.uses(), prefix + spec.id(), starts, rules);
        addRules(spec, prefix + spec.id());
      }
    }
  }

  private void addCalls(String uses, String path, long starts, Rules rules) {
    List<String> callable = root.toolsOf(uses);
    List<String> models = callable.stream().filter(name -> root.signature(name).isModel()).toList();
    Optional<Stored> agent = root.declaredAgent(uses);
    List<String> counted = List.of();
    long calls = 0;
    if (callable.contains(uses)) {
      counted = callable;
      calls = starts;
    } else if (agent.isPresent()) {
      counted = models;
      // A fallback takes over for good, so each adds only one call to the turns.
      long turns = agent.get().findCount("maxTurns").orElse(Sections.DEFAULT_TURNS);
      calls = times(starts, turns + agent.get().texts("fallback").size());
    }
    modelCalls = plus(modelCalls, models.isEmpty() ? 0 : calls);
    toolCalls = plus(toolCalls, models.isEmpty() ? calls : 0);
    approvals = plus(approvals, counted.stream().anyMatch(rules::canAsk) ? calls : 0);
    if (counted.size() < callable.size()) {
      unbounded.add(path);
    }
    if (callable.stream().anyMatch(rules::canAsk)) {
      asking.add(path);
    }
  }

  /** What a rule calls is up to its code. */
  private void addRules(StepSpec spec, String path) {
    if (root.verificationPolicy().rules(spec).stream()
        .anyMatch(rule -> !root.toolsOf(rule).isEmpty())) {
      unbounded.add(path);
    }
  }
}
