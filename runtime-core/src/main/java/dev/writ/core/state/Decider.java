package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.core.plan.StepSpec;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decides what a run does next, from its state alone. */
public final class Decider {
  private Decider() {}

  public static Decision decide(RunState state, Instant now, Limits limits) {
    List<Draft> expiries = Answers.expire(state, now);
    if (!expiries.isEmpty() || state.status().isFinished()) {
      return Decision.record(expiries);
    }
    Optional<Failure> cancellation = state.cancellation();
    if (cancellation.isPresent()) {
      return cancel(state, cancellation.get());
    }
    return state.status() == RunStatus.BLOCKED || Reports.areOpen(state)
        ? Decision.record(List.of())
        : proceed(state, limits);
  }

  /** From the leaves up to the run. */
  private static Decision cancel(RunState state, Failure why) {
    StepTree steps = state.steps;
    if (!steps.waiting.isEmpty()) {
      return Decision.record(StepEnd.cancel(state, steps.waiting.first(), why));
    } else if (!steps.running.isEmpty()) {
      return new Decision(List.of(), List.of(), List.copyOf(steps.running), false);
    } else if (!steps.open.isEmpty()) {
      return Decision.record(StepEnd.cancel(state, steps.open.last(), why));
    }
    return Decision.record(List.of(EventType.RUN_CANCELLED.draft(Fields.error(why))));
  }

  private static Decision proceed(RunState state, Limits limits) {
    StepTree steps = state.steps;
    if (!steps.idle.isEmpty()) {
      return Decision.record(List.of(Nesting.next(state, steps.idle.first(), limits)));
    } else if (steps.running.size() < state.setup().plan().concurrency()) {
      if (!steps.woken.isEmpty()) {
        return Decision.record(
            List.of(EventType.STEP_RESUMED.draft(steps.woken.iterator().next(), JsonObject.EMPTY)));
      } else if (state.canBegin()) {
        return Decision.record(List.of(begin(state, steps.ready.first(), limits)));
      }
    }
    // Nobody should be asked to approve a call for a flow that is lost. A doubt still needs its
    // answer.
    for (StepState step : steps.anyHalted ? steps.waiting : List.<StepState>of()) {
      if (step.isHalted()
          && !steps.woken.contains(step)
          && step.effects.values().stream().noneMatch(EffectState::isUnresolved)) {
        return Decision.record(StepEnd.cancel(state, step, StepEnd.HALTED));
      }
    }
    if (steps.root.unfinished > 0) {
      return new Decision(List.of(), List.copyOf(steps.running), List.of(), false);
    }
    Draft end = finish(state, limits);
    return new Decision(
        List.of(end),
        List.of(),
        List.of(),
        EventType.of(end) == EventType.RUN_FAILED && state.setup().plan().compensatesOnFailure());
  }

  private static Draft begin(RunState state, StepState step, Limits limits) {
    Draft event = StepStart.begin(state, step, step.isHalted(), limits);
    return state
        .spending()
        .stepShortfall()
        .filter(lack -> state.spending().counts(step, event))
        .map(lack -> state.spending().exhaust(lack, step.id()))
        .orElse(event);
  }

  private static Draft finish(RunState state, Limits limits) {
    Optional<Failure> failure = state.steps.root.failure();
    if (failure.isPresent()) {
      return EventType.RUN_FAILED.draft(Fields.error(failure.get()));
    }
    try {
      List<String> simulated = new ArrayList<>();
      JsonObject outputs = state.steps.rootFrame.outputs(limits, simulated);
      if (state.steps.find(StepSpec.FINAL.id()).isEmpty()
          && Decisions.areDueAtTheEnd(state, outputs)) {
        return EventType.RUN_VERIFYING.draft(JsonObject.EMPTY);
      }
      return EventType.RUN_SUCCEEDED.draft(
          Json.object()
              .with("outputs", outputs)
              .with("simulated", simulated.isEmpty() ? null : simulated));
    } catch (WritException e) {
      return EventType.RUN_FAILED.draft(Fields.error(e.failure()));
    }
  }
}
