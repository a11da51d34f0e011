package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.plan.PlanValue;
import dev.writ.verify.Evidence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the evidence that a step can rely on. It reads only steps that must have finished first, so
 * timing changes nothing.
 */
public final class Provenance {
  private Provenance() {}

  /** What the run's inputs hold, and what tools and code gave in the steps before this one. */
  public static List<Evidence> before(RunState state, StepState step) {
    List<Evidence> found = new ArrayList<>(Evidence.in(state.setup().inputs()));
    for (StepState earlier : step.spec.isFinal() ? allBut(state, step) : upstream(step)) {
      found.addAll(cited(state, earlier));
      earlier.effects.values().stream()
          .filter(effect -> isSource(state.setup().plan(), effect.tool()))
          .forEach(effect -> effect.output().map(Evidence::in).ifPresent(found::addAll));
      if (earlier.isUnit() && isSource(state.setup().plan(), earlier.spec.uses())) {
        earlier.output().map(Evidence::in).ifPresent(found::addAll);
      }
    }
    return found;
  }

  /**
   * Whether what a tool or step returns is no model's work. One that only passes values on, as
   * {@code value} does, is no source.
   */
  public static boolean isSource(PlanValue plan, String uses) {
    return plan.signatures().containsKey(uses)
        && plan.toolsOf(uses).stream()
            .map(plan.signatures()::get)
            .noneMatch(tool -> requireNonNull(tool).isModel());
  }

  /** What a step's verified claims cite, in this run or in the one that its output is from. */
  public static List<Evidence> cited(RunState state, StepState step) {
    if (step.reused) {
      return state
          .setup()
          .lineage()
          .reused(step.id())
          .map(Lineage.Reused::evidence)
          .orElse(List.of());
    }
    return step.attempts().stream()
        .flatMap(attempt -> attempt.effects.values().stream())
        .filter(effect -> effect.tool().equals(Decisions.DECIDE))
        .flatMap(effect -> effect.output().map(Evidence::in).orElse(List.of()).stream())
        .distinct()
        .toList();
  }

  /** Every other step, in the plan's order. */
  public static List<StepState> allBut(RunState state, StepState step) {
    return state.steps.all().stream()
        .filter(other -> !other.equals(step))
        .sorted(StepState.PLAN_ORDER)
        .toList();
  }

  private static Set<StepState> upstream(StepState step) {
    Deque<StepState> queue = new ArrayDeque<>();
    for (StepState around = step; around != null; around = around.group.owner) {
      queue.addAll(around.needs);
      if (around.owner().filter(owner -> owner.role() == StepState.Role.LOOP).isPresent()) {
        queue.addAll(around.group.members.subList(0, around.group.members.indexOf(around)));
      }
    }
    Set<StepState> found = new TreeSet<>(StepState.PLAN_ORDER);
    while (!queue.isEmpty()) {
      StepState next = queue.remove();
      if (found.add(next)) {
        queue.addAll(next.needs);
        queue.addAll(next.children == null ? List.of() : next.children.members);
      }
    }
    return found;
  }
}
