package dev.writ.core.plan;

import dev.writ.core.document.Names;
import dev.writ.core.expr.Expression;
import dev.writ.core.policy.PolicyValue;
import dev.writ.flow.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A step as the public plan shows it. */
record StepNode(
    String id,
    String uses,
    List<String> needs,
    Optional<String> condition,
    List<String> tools,
    List<String> rules,
    List<String> notes,
    Map<String, List<String>> cases,
    List<String> otherwise,
    Optional<Plan.Node> inverse,
    List<Plan.Node> steps)
    implements Plan.Node {

  /** The steps of a flow, which the policies of its callers bind as well as its own. */
  static List<Plan.Node> of(PlanValue flow, List<PolicyValue> callers) {
    Rules rules = new Rules(flow, callers);
    return flow.specs().stream().map(spec -> of(spec, flow, rules)).toList();
  }

  private static Plan.Node of(StepSpec spec, PlanValue flow, Rules rules) {
    Optional<StepSpec.Route> route = Optional.ofNullable(spec.route());
    List<String> tools = flow.toolsOf(spec);
    return new StepNode(
        spec.id(),
        spec.uses(),
        spec.needs(),
        Optional.ofNullable(spec.when()).map(Expression::text),
        tools,
        tools.stream().flatMap(rules::describe).distinct().toList(),
        notesOn(spec),
        route.map(StepSpec.Route::cases).orElse(Map.of()),
        route.map(StepSpec.Route::otherwise).orElse(List.of()),
        Optional.ofNullable(spec.compensate()).map(inverse -> of(inverse, flow, rules)),
        spec.flow() == null ? List.of() : of(spec.flow(), rules.policies()));
  }

  private static List<String> notesOn(StepSpec spec) {
    List<String> notes = new ArrayList<>();
    if (spec.join() != StepSpec.Join.ALL) {
      notes.add("join " + Names.word(spec.join()));
    }
    if (spec.route() != null) {
      notes.add("on " + spec.route().on().text());
    }
    if (spec.each() != null) {
      notes.add(
          (spec.each().matrix() ? "matrix" : "foreach") + ", at most " + spec.each().maxItems());
    }
    if (spec.loop() != null) {
      notes.add("loop while " + spec.loop().condition().text() + ", at most " + spec.loop().max());
    }
    if (spec.retry() != null) {
      notes.add("up to " + spec.retry().attempts() + " attempts");
    }
    if (!spec.verify().isEmpty()) {
      notes.add("verified by " + String.join(", ", spec.verify()));
    }
    if (spec.continues()) {
      notes.add("continues on failure");
    }
    return List.copyOf(notes);
  }
}
