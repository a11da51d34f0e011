package dev.writ.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Charge;
import dev.writ.core.event.ProcessName;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One sending of a call.
 *
 * @param process the process that recorded the intent, which is the only one that may send it
 * @param intended the time of its intent
 * @param lost when its outcome was last found unknown, or else the time of its intent
 * @param loss the last word on why its outcome is unknown, if there has been one
 * @param counted whether it uses up one of the dispatches that its call may have
 * @param charged what it counts for now
 */
public record Dispatch(
    ProcessName process,
    Instant intended,
    Instant lost,
    Fate fate,
    CallEvent.@Nullable Lost loss,
    boolean timedOut,
    boolean counted,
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
    return new Dispatch(process, intended, lost, next, loss, timedOut, counted, reserved, now);
  }

  Dispatch uncounted() {
    return new Dispatch(process, intended, lost, fate, loss, timedOut, false, reserved, charged);
  }

  Dispatch after(CallEvent.Lost event, Instant time) {
    return new Dispatch(
        process,
        intended,
        time.isBefore(intended) ? intended : time,
        event.loss() == CallEvent.Loss.ENDED ? Fate.ENDED : Fate.UNKNOWN,
        timedOut ? loss : event,
        timedOut || event.loss() == CallEvent.Loss.TIMED_OUT,
        counted && !event.uncounted() && event.loss() != CallEvent.Loss.UNATTENDED,
        reserved,
        requireNonNullElse(event.charged(), charged).guessed());
  }

  /**
   * The last moment at which it can have sent a request. One that nobody saw end had at most its
   * timeout.
   */
  public Instant lastActive(Duration timeout) {
    return fate == Fate.ENDED ? lost : Collections.min(List.of(lost, intended.plus(timeout)));
  }
}
