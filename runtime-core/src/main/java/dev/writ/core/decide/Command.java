package dev.writ.core.decide;

import dev.writ.error.Failure;
import java.time.Duration;

/** What the decider asks of the runtime. */
public sealed interface Command {
  /** Executes a step's code from the top. */
  record Enter(Activity.Entry entry) implements Command {}

  /** Ends an entry of a cancelled run once its write has had a moment to finish. */
  record StopSoon(Activity.Entry entry, Failure why) implements Command {}

  /** Calls a tool. If the command says so, the intent must be committed first. */
  record Send(Activity.Flight flight, boolean commitFirst) implements Command {}

  /** Says when a call may be sent again. */
  record BackOff(Activity.Entry entry, Activity.Pending call, Duration delay) implements Command {}

  /** Asks a tool's look-up hook. */
  record LookUp(Activity.Question question) implements Command {}

  /** Interrupts the host's code at once, without waiting for a commit. */
  record Interrupt(Activity.Work work) implements Command {}

  /** What the end of a run means for other runs. */
  enum FollowUp implements Command {
    /** Starts the compensation of a run that is about to fail or be cancelled. */
    COMPENSATE,

    /**
     * Tells the parent of a run that has ended, cancels its children unless it succeeded, and
     * starts its session's next run.
     */
    REPORT
  }
}
