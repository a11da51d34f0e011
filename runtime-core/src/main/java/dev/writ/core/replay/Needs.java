package dev.writ.core.replay;

import static dev.writ.core.json.JsonValues.texts;
import static java.util.Objects.requireNonNull;

import dev.writ.core.plan.Graph;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The needs of one flow's steps, and what they guarantee. */
final class Needs {
  private final Map<String, List<String>> direct = new LinkedHashMap<>();
  private final Map<String, String> joins = new HashMap<>();

  /** From a flow in normal form. */
  Needs(JsonObject flow) {
    for (JsonValue item : flow.get("steps").asList()) {
      JsonObject step = item.asObject();
      String id = step.get("id").asText();
      direct.put(id, texts(step, "needs"));
      joins.put(id, step.find("join").map(JsonValue::asText).orElse("all"));
    }
  }

  boolean has(String id) {
    return direct.containsKey(id);
  }

  List<String> of(String id) {
    return requireNonNull(direct.get(id), id);
  }

  List<String> order() {
    return new Graph(direct).order();
  }

  /** The steps that, in the other flow, no longer come after a step that they need here. */
  Set<String> looserIn(Needs other) {
    List<Graph.Read> dropped =
        droppedIn(other).stream().filter(need -> other.has(need.target())).toList();
    return readers(new Graph(other.direct).strays(dropped));
  }

  /** The steps of both flows whose needs differ at most by ones that the rest imply. */
  Set<String> equivalentIn(Needs other) {
    Set<String> same = new HashSet<>(direct.keySet());
    same.retainAll(other.direct.keySet());
    same.removeAll(notImpliedIn(other));
    same.removeAll(other.notImpliedIn(this));
    return same;
  }

  /**
   * The steps with a need that the other flow does not guarantee. A step that joins {@code always}
   * relies only on the order. Any other also relies on success, which only joins of all pass on.
   */
  private Set<String> notImpliedIn(Needs other) {
    List<Graph.Read> dropped = droppedIn(other);
    List<Graph.Read> known = dropped.stream().filter(need -> other.has(need.target())).toList();
    Map<String, List<String>> successes = new LinkedHashMap<>(other.direct);
    successes.replaceAll((id, needs) -> "all".equals(other.joins.get(id)) ? needs : List.of());
    Set<String> steps = readers(new Graph(successes).strays(known));
    steps.removeIf(id -> "always".equals(joins.get(id)));
    steps.addAll(looserIn(other));
    steps.addAll(readers(dropped.stream().filter(need -> !other.has(need.target())).toList()));
    return steps;
  }

  /** The needs that the same step of the other flow does not list. */
  private List<Graph.Read> droppedIn(Needs other) {
    List<Graph.Read> dropped = new ArrayList<>();
    for (String id : direct.keySet()) {
      Set<String> kept = Set.copyOf(other.has(id) ? other.of(id) : of(id));
      of(id).stream()
          .filter(need -> !kept.contains(need))
          .forEach(need -> dropped.add(new Graph.Read(id, need)));
    }
    return dropped;
  }

  private static Set<String> readers(Collection<Graph.Read> needs) {
    return needs.stream().map(Graph.Read::reader).collect(Collectors.toCollection(HashSet::new));
  }
}
