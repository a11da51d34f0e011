package dev.writ.core.plan;

import dev.writ.core.expr.Reference;
import dev.writ.core.expr.Template;
import dev.writ.json.JsonString;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Follows outside text through one flow: its inputs, its tools' results and its signals. Whatever
 * goes into a step may come out of it, and code or a model may put any of it into any call.
 */
final class OutsideText {
  static final String INPUT = "input ";

  private static final String SIGNAL = "signal";

  private final PlanValue flow;
  private final Function<PlanValue, OutsideText> subFlows;
  private final Map<String, Set<String>> byStep = new HashMap<>();
  private final Map<String, Set<String>> byMemoryKey = new HashMap<>();

  /** The function gives this for a sub-flow, so that each is worked out once. */
  OutsideText(PlanValue flow, Function<PlanValue, OutsideText> subFlows) {
    this.flow = flow;
    this.subFlows = subFlows;
    boolean grew = true;
    while (grew) {
      grew = false;
      for (StepSpec step : flow.specs()) {
        grew |= follow(step);
      }
    }
  }

  /**
   * Returns whether it found anything new. Memory and loops can carry text back to an earlier step.
   */
  private boolean follow(StepSpec step) {
    Set<String> found = new HashSet<>(read(step.with().references(), step));
    found.addAll(ownOf(step));
    if (step.each() != null) {
      found.addAll(read(step.each().items().references(), step));
    } else if (step.route() != null) {
      found.addAll(read(step.route().on().references(), step));
    }
    found.addAll(initial(step));
    boolean grew = setIn(byStep, step.id()).addAll(found);
    for (Map.Entry<String, Template> written : step.remember().entrySet()) {
      grew |=
          setIn(byMemoryKey, written.getKey()).addAll(read(written.getValue().references(), step));
    }
    return grew;
  }

  private static Set<String> setIn(Map<String, Set<String>> map, String key) {
    return map.computeIfAbsent(key, unused -> new HashSet<>());
  }

  private Set<String> initial(StepSpec step) {
    return step.loop() == null || step.loop().initial() == null
        ? Set.of()
        : read(step.loop().initial().references(), step);
  }

  /** What a step reads by itself, whatever its input. */
  Set<String> ownOf(StepSpec step) {
    if (step.flow() != null) {
      return subFlows.apply(step.flow()).all().stream()
          .filter(source -> !source.startsWith(INPUT))
          .collect(Collectors.toSet());
    }
    Set<String> own = new HashSet<>();
    flow.toolsOf(step).stream()
        .filter(tool -> !flow.signature(tool).isModel())
        .forEach(tool -> own.add("tool " + tool));
    boolean hasJavaStep =
        Signature.reach(step.uses(), flow.signatures()).stream()
            .anyMatch(used -> !flow.signature(used).isTool() && !used.startsWith(Signature.AGENT));
    if (hasJavaStep || step.uses().equals(StepSpec.SIGNAL)) {
      own.add(SIGNAL);
    }
    return own;
  }

  /** What any of its steps may hold. */
  Set<String> all() {
    return byStep.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
  }

  /** What may be in the values at these paths, as they are read in that step. */
  Set<String> read(List<Reference> paths, StepSpec step) {
    Set<String> found = new HashSet<>();
    for (Reference path : paths) {
      String key =
          !path.keys().isEmpty() && path.keys().get(0) instanceof JsonString name
              ? name.value()
              : null;
      found.addAll(
          switch (path.isStep() ? "steps" : path.root()) {
            case "steps" -> byStep.getOrDefault(path.root(), Set.of());
            case "inputs" ->
                (key == null ? flow.inputs().keySet() : Set.of(key))
                    .stream().map(INPUT::concat).toList();
            case "memory" -> byMemoryKey.getOrDefault(key, Set.of());
            case "item" ->
                step.each() == null
                    ? Set.<String>of()
                    : read(step.each().items().references(), step);
            case RunContext.KEY, "index" -> Set.<String>of();
            default -> byStep.getOrDefault(step.id(), Set.of());
          });
    }
    return found;
  }
}
