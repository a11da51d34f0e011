package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The rules that bind one use of a flow: its callers', its own and its tools'. */
final class Rules {
  private final Map<String, Signature> signatures;
  private final List<PolicyValue> policies;
  private final Map<String, List<String>> byTool = new HashMap<>();

  Rules(PlanValue flow, List<PolicyValue> callers) {
    signatures = flow.signatures();
    policies = Stream.concat(callers.stream(), Stream.of(flow.policy())).toList();
  }

  /** The policies that the flow passes on to its sub-flows. */
  List<PolicyValue> policies() {
    return policies;
  }

  /** Those that can apply to a tool, described for people. */
  List<String> of(String tool) {
    return byTool.computeIfAbsent(tool, this::describe);
  }

  boolean canAsk(String tool) {
    return of(tool).stream().anyMatch(rule -> rule.startsWith(Ruling.Decision.ASK + " "));
  }

  private List<String> describe(String name) {
    Signature tool = requireNonNull(signatures.get(name), name);
    List<String> rules = new ArrayList<>();
    policies.forEach(
        policy -> rules.addAll(policy.describe(name, tool.actions(), tool.input().document())));
    if (tool.asks()) {
      rules.add("ask tool:" + name + " when the tool's own condition holds");
    }
    return rules;
  }
}
