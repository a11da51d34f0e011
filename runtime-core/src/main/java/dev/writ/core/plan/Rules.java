package dev.writ.core.plan;

import dev.writ.core.expr.Analysis;
import dev.writ.core.policy.Limit;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.Tracing;
import dev.writ.flow.Budget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The rules that bind one use of a flow: its callers', its own and its tools'. */
final class Rules {
  private static final Set<String> OF_MODELS =
      Set.of(
          Budget.MODEL_CALLS,
          Budget.TURNS,
          Budget.TOKENS,
          Budget.INPUT_TOKENS,
          Budget.OUTPUT_TOKENS,
          Budget.MONEY);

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
  private Stream<Ruling> of(String tool) {
    return byTool.computeIfAbsent(tool, this::find).stream();
  }

  boolean canAsk(String tool) {
    return Stream.concat(of(tool), limits(tool).map(Limit::ruling))
        .anyMatch(rule -> rule.decision() == Ruling.Decision.ASK);
  }

  /** The rules and limits that can apply to a tool, for people. */
  Stream<String> describe(String tool) {
    return Stream.concat(of(tool).map(Ruling::describe), limits(tool).map(Limit::describe));
  }

  private Stream<Limit> limits(String name) {
    Signature tool = flow.signature(name);

    return policies.stream()
        .flatMap(policy -> policy.limits().stream())
        .filter(limit -> limit.concerns(name, tool.actions(), counter -> reserves(tool, counter)));
  }

  private List<Ruling> find(String name) {
    Signature tool = flow.signature(name);
    List<Ruling> rules = new ArrayList<>();
    policies.forEach(
        policy -> rules.addAll(policy.rulings(name, tool.actions(), tool.input().document())));
    ownOf(tool).forEach(own -> rules.add(own.ruling()));
    return rules;
  }

  static boolean reserves(Signature tool, String counter) {
    return (tool.isModel() ? OF_MODELS : Set.of(Budget.TOOL_CALLS)).contains(counter)
        || tool.about().spends().contains(counter);
  }

  /** What a tool's own code asks about, as rules. */
  static List<PolicyValue.Cover> ownOf(Signature tool) {
    List<PolicyValue.Cover> own = new ArrayList<>();
    for (Tracing.Marked one : tool.about().tracing().traced()) {
      Ruling ruling =
          Ruling.ask(
              "tool:%s when %s is not in '%s'".formatted(tool.name(), one.path(), one.set()), null);
      own.add(
          new PolicyValue.Cover(
              ruling, false, List.of(new Analysis.Traced(one.path().toString(), one.set()))));
    }
    if (tool.asks()) {
      own.add(
          new PolicyValue.Cover(
              Ruling.ask("tool:" + tool.name() + " when the tool's own condition holds", null),
              false,
              List.of()));
    }
    return own;
  }
}
