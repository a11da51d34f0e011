package dev.writ.temporal.internal;

import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;

/** One turn of a run. Its name and its results are stored in Temporal, and must not change. */
@ActivityInterface
public interface TurnActivity {
  /** The run has finished. */
  long FINISHED = -1;

  /** The run needs no turn until it is woken. */
  long IDLE = -2;

  /** Returns the milliseconds until the next turn, or one of the constants. */
  @ActivityMethod(name = "WritTurn")
  long take(String tenant, String run);
}
