package dev.writ.core.plan;

import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The rules that bind one use of a flow: its callers', its own and its tools'. */
final class Rules {
  private final PlanValue flow;
  private final List<PolicyValue> policies;
  private final Map<String, List<Ruling>> byTool = new HashMap<>();

  Rules(PlanValue flow, List<PolicyValue> callers) {
    this.flow = flow;
    policies = Compiler.concat(callers, List.of(flow.policy()));
  }

  /** The policies that the flow passes on to its sub-flows. */
  List<PolicyValue> policies() {
    return policies;
  }

  /** What the rules that can apply to a tool would say. */
  Stream<Ruling> of(String tool) {
    return byTool.computeIfAbsent(tool, this::find).stream();
  }

  boolean canAsk(String tool) {
    return of(tool).anyMatch(rule -> rule.decision() == Ruling.Decision.ASK);
  }

  private List<Ruling> find(String name) {
    Signature tool = flow.signature(name);
    List<Ruling> rules = new ArrayList<>();
    policies.forEach(
        policy -> rules.addAll(policy.rulings(name, tool.actions(), tool.input().document())));
    if (tool.asks()) {
      rules.add(Ruling.ask("tool:" + name + " when the tool's own condition holds", null));
    }
    return rules;
  }
}
