package dev.writ.core.decide;

import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.StepEvent;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import dev.writ.run.RunStatus;
import java.util.Optional;

/** Decides what the end of an entry into a step means for the step. */
public final class StepEnd {
  static final Failure HALTED = new Failure(ErrorCode.CANCELLED, "Another step had failed.");

  private StepEnd() {}

  /** For any ending but {@link Ending.Stopped}, which the step's calls must hear of first. */
  public static Optional<JournalEvent> of(
      RunState state, StepState step, Ending ending, Limits limits) {
    StepDraft event = new StepDraft(state, step, limits);
    if (ending instanceof Ending.Returned returned) {
      return Optional.of(event.decide(() -> event.succeeded(returned.output())));
    } else if (ending instanceof Ending.Threw threw) {
      return Optional.of(event.failed(threw.failure()));
    } else if (ending instanceof Ending.Parked parked) {
      return Optional.of(new StepEvent.Waiting(step.id(), parked.waits()));
    }
    return ending instanceof Ending.Blocked blocked
        ? Optional.of(new RunEvent.Blocked(blocked.failure()))
        : Optional.empty();
  }

  /** The event for a step that time or a cancel cut short. */
  public static StepEvent stopped(StepState step, RunStatus status, Failure why) {
    return new StepEvent.Ended(
        step.id(), status, why, StepEvent.Cause.STOPPED, StepEvent.Notes.NONE);
  }
}
