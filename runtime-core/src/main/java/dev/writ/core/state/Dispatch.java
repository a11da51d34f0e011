package dev.writ.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Charge;
import dev.writ.core.event.ProcessName;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One sending of a call.
 *
 * @param process the process that recorded the intent, which is the only one that may send it
 * @param since the time of its intent, or of the moment when its code ended with no known outcome
 * @param loss the last word on why its outcome is unknown, if there has been one
 * @param charged what it counts for now
 */
public record Dispatch(
    ProcessName process,
    Instant since,
    Fate fate,
    CallEvent.@Nullable Lost loss,
    boolean timedOut,
    Charge reserved,
    Charge charged) {
  /** What is known of a dispatch. */
  public enum Fate {
    /** Only its intent is recorded. */
    PENDING,
    /** Its outcome is unknown, and it may still be in its tool's code. */
    UNKNOWN,
    /** Its outcome is unknown, and it has left its tool's code. */
    ENDED,
    /** A reconciliation spoke for it. Its own outcome may still arrive. */
    RECONCILED,
    /** Its own outcome is recorded. */
    REPORTED
  }

  public boolean isUnresolved() {
    return fate != Fate.RECONCILED && fate != Fate.REPORTED;
  }

  Dispatch with(Fate next, Charge now) {
    return new Dispatch(process, since, next, loss, timedOut, reserved, now);
  }

  Dispatch after(CallEvent.Lost lost, Instant time) {
    boolean ended = lost.loss().hasEnded();
    return new Dispatch(
        process,
        ended ? time : since,
        ended ? Fate.ENDED : Fate.UNKNOWN,
        timedOut ? loss : lost,
        timedOut || lost.loss() == CallEvent.Loss.TIMED_OUT,
        reserved,
        requireNonNullElse(lost.charged(), charged).guessed());
  }
}
