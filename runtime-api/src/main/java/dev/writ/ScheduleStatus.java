package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.Failure;
import dev.writ.run.RunId;
import java.time.Instant;
import java.util.Optional;

/** How far a schedule has come, on whichever nodes. Immutable. */
@ImplementedByWrit
public interface ScheduleStatus {
  /** The schedule, as this runtime was given it. */
  Schedule schedule();

  /** The due time that it deals with next. That is in the past while the schedule is behind. */
  Instant next();

  /** The latest due time that it has dealt with, by choosing to run it or to skip it. */
  Optional<Instant> last();

  /**
   * The run of the latest time that was not skipped. It does not exist while its start fails, and
   * may have been purged.
   */
  Optional<RunId> lastRun();

  /** Why this runtime's latest attempt failed, if it did. The runtime keeps trying. */
  Optional<Failure> failure();
}
