package dev.writ.core.gate;

import dev.writ.core.journal.Draft;
import dev.writ.core.state.RunState;
import java.util.function.Function;

/**
 * One entry's access to its run. Each method throws {@link Unwind} once the entry may not go on.
 */
public interface StepHandle {
  /** Looks at the run. The result must not refer to anything that the fold changes. */
  <T> T read(Function<RunState, T> view);

  /** Records an event. It is not durable yet. */
  default void record(Draft event) {
    record(state -> event);
  }

  /** Decides on an event and records it, with nothing in between. */
  void record(Function<RunState, Draft> event);
}
