package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.run.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Decides what the end of an entry into a step means for the step. */
public final class StepEnd {
  static final Failure HALTED = new Failure(ErrorCode.CANCELLED, "Another step had failed.");

  private StepEnd() {}

  public static List<Draft> end(RunState state, StepState step, Ending ending, Limits limits) {
    StepEvent event = new StepEvent(state, step, limits);
    if (ending instanceof Ending.Returned returned) {
      return List.of(event.decide(() -> event.succeeded(returned.output())));
    } else if (ending instanceof Ending.Threw threw) {
      return List.of(event.failed(threw.failure()));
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
      if (state
          .waits
          .find(effect.openWait())
          .filter(wait -> wait.kind().equals(Wait.Kind.APPROVAL))
          .isPresent()) {
        events.add(
            EventType.APPROVAL_VOIDED.draft(
                effect.call(), Fields.error(why).with("wait", effect.openWait())));
      } else if (effect.phase() == EffectState.Phase.OPEN
          || effect.phase() == EffectState.Phase.ASKED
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
