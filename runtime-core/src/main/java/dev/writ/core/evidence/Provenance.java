package dev.writ.core.evidence;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Lineage;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.state.Group;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.run.Effect;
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
    for (StepState earlier : step.spec().isFinal() ? allBut(state, step) : upstream(step)) {
      found.addAll(cited(state, earlier));
      earlier.calls().values().stream()
          .filter(effect -> isSource(state.setup().plan(), effect.tool()))
          .forEach(effect -> effect.output().map(Evidence::in).ifPresent(found::addAll));
      if (earlier.isUnit() && isSource(state.setup().plan(), earlier.spec().uses())) {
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
    if (step.wasReused()) {
      return state
          .setup()
          .lineage()
          .reused(step.id())
          .map(Lineage.Reused::evidence)
          .orElse(List.of());
    }
    return step.attempts().stream()
        .flatMap(attempt -> attempt.calls().values().stream())
        .filter(effect -> effect.tool().equals(Intrinsics.VERIFY))
        .flatMap(effect -> effect.output().map(Evidence::in).orElse(List.of()).stream())
        .distinct()
        .toList();
  }

  /** The calls that a step made, in this run or in the one that its output is from. */
  public static List<Effect> callsOf(RunState state, StepState step) {
    return step.wasReused()
        ? state.setup().lineage().reused(step.id()).map(Lineage.Reused::calls).orElse(List.of())
        : step.calls().values().stream()
            .filter(call -> !call.tool().startsWith(Intrinsics.PREFIX))
            .<Effect>map(call -> call)
            .toList();
  }

  /** Every other step, in the plan's order. */
  public static List<StepState> allBut(RunState state, StepState step) {
    return state.steps().all().stream()
        .filter(other -> !other.equals(step))
        .sorted(StepState.PLAN_ORDER)
        .toList();
  }

  private static Set<StepState> upstream(StepState step) {
    Deque<StepState> queue = new ArrayDeque<>();
    for (StepState around = step; around != null; around = around.owner().orElse(null)) {
      queue.addAll(around.needs());
      if (around.owner().filter(owner -> owner.role() == StepState.Role.LOOP).isPresent()) {
        queue.addAll(around.siblings().subList(0, around.siblings().indexOf(around)));
      }
    }
    Set<StepState> found = new TreeSet<>(StepState.PLAN_ORDER);
    while (!queue.isEmpty()) {
      StepState next = queue.remove();
      if (found.add(next)) {
        queue.addAll(next.needs());
        queue.addAll(next.children().map(Group::members).orElse(List.of()));
      }
    }
    return found;
  }
}
