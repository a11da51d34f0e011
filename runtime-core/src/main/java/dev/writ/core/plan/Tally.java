package dev.writ.core.plan;

import dev.writ.core.policy.PolicyValue;
import dev.writ.flow.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Counts the most that a plan can do. Its sums stop at the largest long and never wrap. */
final class Tally {

  private static final String AGENT = "agent:";

  private final PlanValue root;
  private final Map<String, Long> agentCalls;
  private final List<String> unbounded = new ArrayList<>();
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

  private Tally(PlanValue root, Map<String, Long> agentCalls) {
    this.root = root;
    this.agentCalls = agentCalls;
  }

  /** The map has the most model calls of each agent that the manifest declares. */
  static Plan.WorstCase of(PlanValue plan, Map<String, Long> agentCalls) {
    Tally sum = new Tally(plan, agentCalls);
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
    Long perStart = uses.startsWith(AGENT) ? agentCalls.get(uses.substring(AGENT.length())) : null;
    List<String> counted = List.of();
    long calls = 0;
    if (callable.contains(uses)) {
      counted = callable;
      calls = starts;
    } else if (perStart != null) {
      counted = models;
      calls = times(starts, perStart);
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
            .anyMatch(rule -> !root.toolsOf(rule).isEmpty())
        && !unbounded.contains(path)) {
      unbounded.add(path);
    }
  }
}
