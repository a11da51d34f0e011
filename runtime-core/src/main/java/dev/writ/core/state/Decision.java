package dev.writ.core.state;

import dev.writ.core.journal.Draft;
import java.util.List;

/**
 * What the driver must do next. It records the events and asks again; when there are none, it
 * carries out the commands. Those describe the goal, so repeating one is harmless.
 *
 * @param enter the steps that should be executing
 * @param stop the steps that should no longer be
 * @param compensate whether the run's compensation must exist before the events end the run
 */
public record Decision(
    List<Draft> events, List<StepState> enter, List<StepState> stop, boolean compensate) {
  static Decision record(List<Draft> events) {
    return new Decision(events, List.of(), List.of(), false);
  }
}
