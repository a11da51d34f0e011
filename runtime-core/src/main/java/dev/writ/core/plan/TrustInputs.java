package dev.writ.core.plan;

import dev.writ.core.expr.Template;
import dev.writ.core.policy.TrustSet;
import dev.writ.core.policy.UserInputs;
import dev.writ.core.policy.ValuePath;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a plan says about the sources of trust, apart from its policies. */
public record TrustInputs(UserInputs user, Map<String, List<TrustSet.Results>> vouched) {

  static TrustInputs of(PlanValue plan) {
    Map<String, List<TrustSet.Results>> vouched = new HashMap<>();
    for (Signature tool : plan.signatures().values()) {
      tool.about()
          .tracing()
          .vouched()
          .forEach(
              one ->
                  vouched
                      .computeIfAbsent(one.set(), unused -> new ArrayList<>())
                      .add(new TrustSet.Results(tool.name(), one.path())));
    }
    return new TrustInputs(new UserInputs(paths(plan, "prompt"), paths(plan, "messages")), vouched);
  }

  private static List<ValuePath> paths(PlanValue plan, String part) {
    return givenTo(plan, part, new HashMap<>()).stream()
        .map(keys -> new ValuePath("inputs", keys))
        .toList();
  }

  /**
   * The paths into a flow's inputs that its agents, and those of its sub-flows, get as that part of
   * theirs.
   */
  private static Set<List<String>> givenTo(
      PlanValue flow, String part, Map<PlanValue, Set<List<String>>> known) {
    Set<List<String>> paths = known.get(flow);
    if (paths == null) {
      paths = new LinkedHashSet<>();
      for (StepSpec step : flow.specs()) {
        Set<List<String>> wanted =
            step.flow() != null
                ? givenTo(step.flow(), part, known)
                : step.uses().startsWith(Signature.AGENT) ? Set.of(List.of(part)) : Set.of();
        for (List<String> keys : wanted) {
          paths.addAll(behind(step.written(), keys));
        }
      }
      known.put(flow, paths);
    }
    return paths;
  }

  /** The inputs that a step's {@code with} has at a path. */
  private static List<List<String>> behind(JsonValue written, List<String> keys) {
    if (written instanceof JsonObject members && !keys.isEmpty()) {
      return members
          .find(keys.get(0))
          .map(member -> behind(member, keys.subList(1, keys.size())))
          .orElse(List.of());
    }
    Template template = StepSpec.template(written);
    List<String> rest = template.path().isPresent() ? keys : List.of();
    return template.references().stream()
        .filter(
            path ->
                !path.isStep()
                    && path.root().equals("inputs")
                    && path.keys().stream().allMatch(JsonString.class::isInstance))
        .filter(path -> !path.keys().isEmpty() || template.path().isPresent())
        .map(
            path ->
                Stream.concat(path.keys().stream().map(JsonValue::asText), rest.stream()).toList())
        .toList();
  }
}
