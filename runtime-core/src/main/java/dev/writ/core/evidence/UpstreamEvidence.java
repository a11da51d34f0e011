package dev.writ.core.evidence;

import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.verify.Evidence;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the evidence that a step can rely on: what the run's inputs hold, and what the steps that
 * had to finish before it gave. No other step is read, so timing changes nothing.
 *
 * <p>A step takes over the index of the nearest earlier step that has one, and adds only the steps
 * between the two. So a chain or a loop reads each step once. Methods are synchronized because
 * threads may share an envelope's state.
 */
public final class UpstreamEvidence {
  /** A branch whose index was dropped builds it again, so this bounds memory and nothing else. */
  private static final int MAX_INDEXES = 64;

  private static final Comparator<Found> ORDER =
      Comparator.comparing(Found::step, Comparator.nullsFirst(StepState.PLAN_ORDER))
          .thenComparingInt(Found::place);

  /** A piece of evidence, at its place among those of a step. The run's inputs have no step. */
  private record Found(Evidence evidence, @Nullable StepState step, int place) {}

  /** The steps that have been read, and where each piece of their evidence comes first. */
  private record Index(Set<StepState> steps, Map<String, Map<Evidence, Found>> byId) {
    void add(@Nullable StepState step, List<Evidence> given) {
      for (int i = 0; i < given.size(); i++) {
        Evidence evidence = given.get(i);
        byId.computeIfAbsent(evidence.id(), unused -> new HashMap<>())
            .merge(evidence, new Found(evidence, step, i), BinaryOperator.minBy(ORDER));
      }
    }
  }

  private final RunState state;

  /** By the step that last used it, the least recently used first. */
  private final Map<StepState, Index> indexes = new LinkedHashMap<>();

  private UpstreamEvidence(RunState state) {
    this.state = state;
  }

  public static UpstreamEvidence of(RunState state) {
    return state.index(UpstreamEvidence.class, UpstreamEvidence::new);
  }

  /** The evidence with these ids, or for null all of it, in the plan's order. */
  public synchronized List<Evidence> before(StepState step, @Nullable Set<String> ids) {
    Map<String, Map<Evidence, Found>> byId = indexFor(step).byId();
    return (ids == null ? byId.keySet() : ids)
        .stream()
            .flatMap(id -> byId.getOrDefault(id, Map.of()).values().stream())
            .sorted(ORDER)
            .map(Found::evidence)
            .toList();
  }

  private Index indexFor(StepState step) {
    // Attempts and the items of a fan-out follow only what their owner follows, so they share.
    if (predecessors(step).isEmpty() && step.owner().isPresent()) {
      return indexFor(step.owner().get());
    }
    Index own = indexes.remove(step);
    Index index = own != null ? own : build(step);
    indexes.put(step, index);
    if (indexes.size() > MAX_INDEXES) {
      indexes.remove(indexes.keySet().iterator().next());
    }
    return index;
  }

  private Index build(StepState step) {
    Index index =
        walk(step, new HashSet<>(), indexes::containsKey)
            .map(indexes::remove)
            .orElseGet(this::ofInputs);
    walk(
        step,
        index.steps(),
        earlier -> {
          index.add(earlier, Provenance.givenBy(state, earlier));
          return false;
        });
    return index;
  }

  private Index ofInputs() {
    Index index = new Index(new HashSet<>(), new HashMap<>());
    index.add(null, Evidence.in(state.setup().inputs()));
    return index;
  }

  /** Visits the unseen steps before a step, nearest first, and returns the one that it stops at. */
  private static Optional<StepState> walk(
      StepState step, Set<StepState> seen, Predicate<StepState> stops) {
    Deque<StepState> queue = new ArrayDeque<>();
    for (StepState around = step; around != null; around = around.owner().orElse(null)) {
      queue.addAll(predecessors(around));
    }
    while (!queue.isEmpty()) {
      StepState next = queue.remove();
      if (seen.add(next)) {
        if (stops.test(next)) {
          return Optional.of(next);
        }
        queue.addAll(predecessors(next));
        next.children().ifPresent(inner -> queue.addAll(inner.members()));
      }
    }
    return Optional.empty();
  }

  private static List<StepState> predecessors(StepState step) {
    return step.spec().isFinal()
        ? step.siblings().subList(0, step.siblings().size() - 1)
        : step.previousPass().map(List::of).orElse(step.needs());
  }
}
