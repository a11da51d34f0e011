package dev.writ.core.decide;

import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import java.util.List;

/** How one entry into a step's executor ended. */
public sealed interface Ending {
  /** The executor returned. */
  record Returned(JsonValue output) implements Ending {}

  /** The executor threw. */
  record Threw(Failure failure) implements Ending {}

  /** A call has to wait. */
  record Parked(List<String> waits) implements Ending {}

  /**
   * The executor did not repeat what is recorded, or the host lacks something. The run is blocked.
   */
  record Blocked(Failure failure) implements Ending {}

  /** The step timed out, or the run was cancelled. */
  record Stopped(Failure failure) implements Ending {}

  /** Nothing is to be recorded: the runtime is closing, or the entry is no longer the step's. */
  record Abandoned() implements Ending {}
}
