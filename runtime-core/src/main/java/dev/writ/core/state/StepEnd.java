package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Decides what the end of an entry into a step means for the step. */
public final class StepEnd {
  private StepEnd() {}

  public static List<Draft> end(RunState state, StepState step, Ending ending, Limits limits) {
    if (ending instanceof Ending.Returned returned) {
      try {
        JsonValue output =
            Payloads.output(limits, "The step's output", returned.output(), step.spec.output());
        return List.of(
            EventType.STEP_SUCCEEDED.draft(
                step, step.taint.mark(Json.object().with("output", output))));
      } catch (WritException e) {
        return end(state, step, new Ending.Threw(e.failure()), limits);
      }
    } else if (ending instanceof Ending.Threw threw) {
      return List.of(failed(state, step, JsonObject.EMPTY, step.taint, threw.failure()));
    } else if (ending instanceof Ending.Parked parked) {
      return List.of(park(step, parked.waits()));
    } else if (ending instanceof Ending.Diverged diverged) {
      return List.of(EventType.RUN_BLOCKED.draft(Fields.error(diverged.failure())));
    } else if (ending instanceof Ending.Stopped stopped) {
      return state
          .cancellation()
          .map(why -> cancel(state, step, why))
          .orElseGet(() -> timeOut(state, step, stopped.failure()));
    }
    return List.of();
  }

  /**
   * A dry run goes on past a failure that a made-up value may have caused, since it says nothing
   * about the real one. A denial stands: showing it is what a dry run is for.
   */
  static Draft failed(
      RunState state, StepState step, JsonObject data, Taint taint, Failure failure) {
    if (taint == Taint.NONE || failure.code().equals(ErrorCode.DENIED)) {
      return EventType.STEP_FAILED.draft(
          step, taint.mark(data.with("error", Fields.error(failure).get("error"))));
    }
    Signature used = state.setup().plan().signatures().get(step.spec.uses());
    Schema schema =
        step.spec.output() != null ? step.spec.output() : used == null ? null : used.output();
    return EventType.STEP_SUCCEEDED.draft(
        step,
        taint.mark(
            data.with("output", schema == null ? JsonNull.NULL : Samples.of(schema))
                .with(
                    "note",
                    Fields.shorten(
                        "Taken as a success, though it failed on simulated values. "
                            + failure.message()))));
  }

  /** A cancelled step is the only kind that can finish with a write in doubt. */
  static List<Draft> cancel(RunState state, StepState step, Failure why) {
    List<Draft> events = abandonEffects(state, step, why);
    events.add(EventType.STEP_CANCELLED.draft(step, Fields.error(why).with("stopped", true)));
    return events;
  }

  private static List<Draft> timeOut(RunState state, StepState step, Failure why) {
    List<Draft> events = abandonEffects(state, step, why);
    List<String> doubts =
        Stream.concat(
                step.effects.values().stream()
                    .filter(effect -> effect.phase() == EffectState.Phase.IN_DOUBT)
                    .map(EffectState::openWait),
                events.stream()
                    .filter(event -> EventType.of(event) == EventType.EFFECT_IN_DOUBT)
                    .map(event -> event.data().get("wait").asText()))
            .toList();
    events.add(
        doubts.isEmpty()
            ? EventType.STEP_FAILED.draft(step, Fields.error(why).with("stopped", true))
            : park(step, doubts));
    return events;
  }

  private static List<Draft> abandonEffects(RunState state, StepState step, Failure why) {
    List<Draft> events = new ArrayList<>();
    for (EffectState effect : step.effects.values()) {
      if (effect.phase() == EffectState.Phase.ASKED) {
        events.add(
            EventType.APPROVAL_VOIDED.draft(
                effect.call(), Fields.error(why).with("wait", effect.openWait())));
      } else if (effect.phase() == EffectState.Phase.OPEN
          || (effect.isUnresolved() && !effect.isWrite())) {
        events.add(Effects.refused(effect, why));
      } else if (effect.phase() == EffectState.Phase.SENT) {
        events.add(Effects.lost(effect, effect.dispatches(), false, why.message()));
        events.add(Effects.inDoubt(state, effect, why.message()));
      } else if (effect.phase() == EffectState.Phase.LOST) {
        events.add(Effects.inDoubt(state, effect, effect.lossReason()));
      }
    }
    return events;
  }

  private static Draft park(StepState step, List<String> waits) {
    return EventType.STEP_WAITING.draft(step, Json.object().with("waits", waits));
  }
}
