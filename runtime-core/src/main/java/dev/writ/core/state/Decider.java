package dev.writ.core.state;

import dev.writ.core.expr.Template;
import dev.writ.core.journal.Draft;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Decides what a run does next, from its state alone. */
public final class Decider {
  private Decider() {}

  public static Decision decide(RunState state, Instant now, Limits limits) {
    if (state.status().isFinished()) {
      return Decision.record(List.of());
    }
    List<Draft> expiries = Answers.expire(state, now);
    if (!expiries.isEmpty()) {
      return Decision.record(expiries);
    }
    Optional<Failure> cancellation = state.cancellation();
    if (cancellation.isPresent()) {
      return cancel(state, cancellation.get());
    }
    return state.status() == RunStatus.BLOCKED
        ? Decision.record(List.of())
        : proceed(state, limits);
  }

  private static Decision cancel(RunState state, Failure why) {
    if (!state.waiting.isEmpty()) {
      return Decision.record(StepEnd.cancel(state, state.waiting.first(), why));
    } else if (!state.running.isEmpty()) {
      return new Decision(List.of(), List.of(), List.copyOf(state.running));
    }
    return Decision.record(List.of(EventType.RUN_CANCELLED.draft(Fields.error(why))));
  }

  private static Decision proceed(RunState state, Limits limits) {
    if (state.running.size() < state.setup().plan().concurrency()) {
      if (!state.woken.isEmpty()) {
        return Decision.record(
            List.of(EventType.STEP_RESUMED.draft(state.woken.iterator().next(), JsonObject.EMPTY)));
      } else if (state.canBegin()) {
        StepState next = state.ready.first();
        return Decision.record(
            List.of(
                state
                    .spending()
                    .stepShortfall()
                    .map(lack -> state.spending().exhaust(lack, next.id()))
                    .orElseGet(() -> StepStart.begin(state, next, limits))));
      }
    }
    if (!state.failed.isEmpty()) {
      // Nobody should be asked to approve a call for a run that is lost. A doubt still needs its
      // answer.
      for (StepState step : state.waiting) {
        if (!state.woken.contains(step)
            && step.effects.values().stream().noneMatch(EffectState::isUnresolved)) {
          Failure why =
              new Failure(ErrorCode.CANCELLED, "Step " + state.failed.first().id() + " failed.");
          return Decision.record(StepEnd.cancel(state, step, why));
        }
      }
    }
    if (state.running.isEmpty()
        && state.waiting.isEmpty()
        && (state.ready.isEmpty() || !state.failed.isEmpty())) {
      return Decision.record(List.of(finish(state, limits)));
    }
    return new Decision(List.of(), List.copyOf(state.running), List.of());
  }

  /** Of several failures the first in the plan is the run's, whichever came first in time. */
  private static Draft finish(RunState state, Limits limits) {
    if (!state.failed.isEmpty()) {
      StepState step = state.failed.first();
      Failure failure = step.failure().orElseThrow();
      return EventType.RUN_FAILED.draft(
          Fields.error(
              new Failure(failure.code(), "Step " + step.id() + ": " + failure.message())));
    }
    Map<String, JsonValue> outputs = new HashMap<>();
    List<String> simulated = new ArrayList<>();
    long bytesLeft = limits.payloadBytes();
    for (Map.Entry<String, Template> output :
        new TreeMap<>(state.setup().plan().outputTemplates()).entrySet()) {
      boolean tainted = StepStart.readsSimulated(state, output.getValue().steps());
      JsonValue value = JsonNull.NULL;
      try {
        value = Payloads.within(limits, "Its value", output.getValue().render(state, bytesLeft));
      } catch (WritException e) {
        if (!tainted) {
          return EventType.RUN_FAILED.draft(
              Fields.error(
                  new Failure(e.code(), "Output " + output.getKey() + ": " + e.getMessage())));
        }
      }
      bytesLeft -= value.byteSize();
      outputs.put(output.getKey(), value);
      if (tainted) {
        simulated.add(output.getKey());
      }
    }
    return EventType.RUN_SUCCEEDED.draft(
        Json.object()
            .with("outputs", outputs)
            .with("simulated", simulated.isEmpty() ? null : simulated));
  }
}
