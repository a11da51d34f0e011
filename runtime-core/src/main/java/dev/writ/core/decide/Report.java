package dev.writ.core.decide;

import dev.writ.core.event.ArtifactValue;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Outcome;
import dev.writ.error.Failure;
import java.time.Duration;
import java.util.List;

/**
 * What a dispatch came back with. A charge holds only what the tool named in place of its
 * reservation.
 */
public sealed interface Report {
  /** Its outcome is known. The artifacts do not know their parents yet. */
  record Known(
      Outcome outcome, List<ArtifactValue> artifacts, List<CallEvent.Judged> further, Charge charge)
      implements Report {}

  /** Its outcome is unknown. The delay is what its receiver asked for, or zero. */
  record Unknown(
      CallEvent.Loss loss, Cause cause, Duration retryAfter, String reason, Charge charge)
      implements Report {
    public Unknown(Cause cause, String reason) {
      this(CallEvent.Loss.ENDED, cause, Duration.ZERO, reason, Charge.NOTHING);
    }
  }

  /** Why an outcome is unknown. */
  enum Cause {
    /** The tool's own work went wrong, and waiting will not mend that. */
    FAULT,
    /** Its receiver, or the way there, is down. */
    OUTAGE,
    /** Writ interrupted it. */
    INTERRUPT
  }

  /**
   * Its receiver turned it away, so nothing happened. The failure is the outcome of a call that may
   * not wait.
   */
  record Unavailable(Failure failure, Duration retryAfter) implements Report {}

  /**
   * The host lacks something, such as memory or a secret. That blocks the run, and fails nothing.
   */
  record Blocked(Failure failure, boolean mayHaveChanged) implements Report {}

  /** It was stopped before the tool's code began. */
  record NotSent() implements Report {}
}
