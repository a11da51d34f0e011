package dev.writ.core.evidence;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Lineage;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.run.Effect;
import dev.writ.verify.Evidence;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** What each step contributes to verification: its evidence and its calls. */
public final class Provenance {
  private Provenance() {}

  /** What a step's claims cite, and what its tools and its own code gave. */
  static List<Evidence> givenBy(RunState state, StepState step) {
    PlanValue plan = state.setup().plan();
    List<Evidence> found = new ArrayList<>(cited(state, step));
    for (CallState call : step.calls().values()) {
      if (isSource(plan, call.tool())) {
        call.output().map(Evidence::in).ifPresent(found::addAll);
      }
    }
    if (step.isUnit() && isSource(plan, step.spec().uses())) {
      step.output().map(Evidence::in).ifPresent(found::addAll);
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
      Lineage lineage = state.setup().lineage();
      return lineage.reused(step.id()).map(Lineage.Reused::evidence).orElse(List.of());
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
    return callsOf(state, step, List.of());
  }

  /** Those, and its calls to these of Writ's own tools. */
  public static List<Effect> callsOf(RunState state, StepState step, List<String> intrinsics) {
    Collection<? extends Effect> calls =
        step.wasReused()
            ? state.setup().lineage().reused(step.id()).map(Lineage.Reused::calls).orElse(List.of())
            : step.calls().values();
    return calls.stream()
        .filter(
            call -> !call.tool().startsWith(Intrinsics.PREFIX) || intrinsics.contains(call.tool()))
        .<Effect>map(call -> call)
        .toList();
  }
}
