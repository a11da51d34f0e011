package dev.writ.core.replay;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Draft;
import dev.writ.core.journal.Link;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.json.JsonValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A recorded run up to its terminal event, arranged by step and call so that order in time is no
 * matter.
 */
final class Recording {
  private final RunState state;
  private final Map<List<String>, Served> served = new HashMap<>();
  private final Set<String> stopped = new HashSet<>();
  private final Timeline timeline = new Timeline();

  /** The events that followed one request, and the host's ceiling when it was made. */
  record Served(@Nullable PolicyValue ceiling, List<Draft> events) {}

  Recording(History history) {
    state = new RunState(history.state().setup());
    for (Link link : history.links().subList(1, history.links().size())) {
      if (state.status().isFinished()) {
        break;
      }
      Draft event = link.event().draft();
      state.apply(event);
      timeline.add(link.event());
      Optional<JsonValue> effect = event.data().find("effect");
      if (effect.isPresent()) {
        List<String> key = List.of(event.step(), effect.get().asText());
        Served known = served.putIfAbsent(key, new Served(state.ceiling(), new ArrayList<>()));
        if (known != null) {
          known.events().add(event);
        }
      } else if (event.data().find("stopped").isPresent()) {
        stopped.add(event.step());
      }
    }
  }

  RunState state() {
    return state;
  }

  Timeline timeline() {
    return timeline;
  }

  Served served(String step, String key) {
    return requireNonNull(served.get(List.of(step, key)));
  }

  /** Whether time, a cancel or the end of the recording stopped the step, and not its own code. */
  boolean wasCutShort(StepState step) {
    return !step.isFinished() || stopped.contains(step.id());
  }
}
