package dev.writ.core.replay;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.StepEvent;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A recorded run up to its terminal event, arranged by step and call so that order in time is no
 * matter.
 */
final class Recording {
  private final RunState state;
  private final Map<CallId, Served> served = new HashMap<>();
  private final Set<String> stopped = new HashSet<>();
  private final Timeline timeline = new Timeline();

  /** The events that followed one request, and the host's ceiling when it was made. */
  record Served(@Nullable PolicyValue ceiling, List<CallEvent> events) {}

  Recording(History history) {
    state = new RunState(history.state().setup());
    for (int i = 1; i < history.events().size() && !state.status().isFinished(); i++) {
      JournalEvent event = history.events().get(i);
      state.apply(event);
      timeline.add(event, i + 1L, history.links().get(i).event().time());
      if (event instanceof CallEvent.Requested request) {
        served.put(request.id(), new Served(state.ceiling(), new ArrayList<>()));
      } else if (event instanceof CallEvent about) {
        served(about.id()).events().add(about);
      } else if (event instanceof StepEvent.Ended end && end.cause() == StepEvent.Cause.STOPPED) {
        stopped.add(end.step());
      }
    }
  }

  RunState state() {
    return state;
  }

  Timeline timeline() {
    return timeline;
  }

  Served served(CallId call) {
    return requireNonNull(served.get(call));
  }

  /** Whether time, a cancel or the end of the recording stopped the step, and not its own code. */
  boolean wasCutShort(StepState step) {
    return !step.isFinished() || stopped.contains(step.id());
  }
}
