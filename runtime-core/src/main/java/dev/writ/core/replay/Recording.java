package dev.writ.core.replay;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Pattern;
import dev.writ.Derivation;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.StepEvent;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A recorded run up to its terminal event, arranged by step and call, with how long things took.
 */
final class Recording {
  /**
   * One request's authorisation, the host's ceiling then, and the events that followed with their
   * times.
   */
  record Served(
      Authorization authorization,
      @Nullable PolicyValue ceiling,
      List<CallEvent> events,
      List<Instant> times) {
    /** How long before an event the call's last wait was opened, or its last intent recorded. */
    Duration sinceWaitOrIntent(int index) {
      int start = index;
      while (start > 0
          && !(events.get(start) instanceof CallEvent.WaitOpened
              || events.get(start) instanceof CallEvent.Intent)) {
        start--;
      }
      return Duration.between(times.get(start), times.get(index));
    }
  }

  private static final BinaryOperator<Duration> LONGER = BinaryOperator.maxBy(Duration::compareTo);

  private final RunState state;
  private final Map<CallId, Served> served = new HashMap<>();
  private final Set<String> stopped = new HashSet<>();
  private final Map<String, Long> first = new HashMap<>();
  private final Map<String, Long> last = new HashMap<>();
  private final Map<String, Instant> executingSince = new HashMap<>();
  private final Map<String, Duration> longestStretch = new HashMap<>();

  Recording(History history) {
    state = new RunState(history.state().setup());
    for (int i = 1; i < history.events().size() && !state.status().isFinished(); i++) {
      JournalEvent event = history.events().get(i);
      Instant time = history.links().get(i).event().time();
      state.apply(event);
      if (event instanceof CallEvent about) {
        add(about, time);
      } else if (event instanceof StepEvent about && !(event instanceof StepEvent.Repeating)) {
        add(about, i + 1L, time);
      } else if (event instanceof RunEvent.Recovered || event instanceof RunEvent.Queued) {
        // Nothing executed while the process was down or the run was queued, and a timeout starts
        // afresh.
        executingSince.replaceAll((running, since) -> time);
      }
    }
  }

  private void add(CallEvent event, Instant time) {
    if (event instanceof CallEvent.Requested request) {
      served.put(
          event.id(),
          new Served(
              request.authorization(), state.ceiling(), new ArrayList<>(), new ArrayList<>()));
      return;
    }
    served(event.id()).events().add(event);
    served(event.id()).times().add(time);
  }

  private void add(StepEvent event, long sequence, Instant time) {
    first.putIfAbsent(event.step(), sequence);
    Instant since = executingSince.remove(event.step());
    if (since != null) {
      longestStretch.merge(event.step(), Duration.between(since, time), LONGER);
    }
    if (event instanceof StepEvent.Started || event instanceof StepEvent.Resumed) {
      executingSince.put(event.step(), time);
    } else if (!(event instanceof StepEvent.Waiting)) {
      last.put(event.step(), sequence);
    }
    if (event instanceof StepEvent.Ended end && end.cause() == StepEvent.Cause.STOPPED) {
      stopped.add(end.step());
    }
  }

  RunState state() {
    return state;
  }

  Served served(CallId call) {
    return requireNonNull(served.get(call));
  }

  /** Whether time, a cancel or the end of the recording stopped the step, and not its own code. */
  boolean wasCutShort(StepState step) {
    return !step.isFinished() || stopped.contains(step.id());
  }

  static boolean wasHaltedOrCancelled(StepState step) {
    return step.wasHalted() || step.status().equals(Optional.of(RunStatus.CANCELLED));
  }

  /** The sequence number of the step's first event, which is the largest if it has none. */
  long began(String step) {
    return first.getOrDefault(step, Long.MAX_VALUE);
  }

  /** The sequence number of the event that ended the step, which is the largest if none did. */
  long ended(String step) {
    return last.getOrDefault(step, Long.MAX_VALUE);
  }

  /** The longest that the step executed without a break, which is what its timeout bounds. */
  Duration longestStretch(String step) {
    return longestStretch.getOrDefault(step, Duration.ZERO);
  }

  /** A retry, a fork and a compensation keep their source's plan, whatever code they ran with. */
  boolean hasOwnPlan() {
    Lineage lineage = state.setup().lineage();
    return lineage.source().isEmpty() || lineage.is(Derivation.Kind.REPAIR);
  }

  /** Whether its plan says which timeouts its tools had. */
  boolean hasTimeouts() {
    return hasOwnPlan() && state.setup().behaviour().recordsTimeouts();
  }

  /**
   * The recorded value in place of today's, if they differ only where a secret was masked. A run of
   * 0.1.0 can hold a form of a secret in an early result that was masked in what followed an
   * upgrade.
   */
  JsonValue withMasks(JsonValue then, JsonValue now) {
    if (state.setup().behaviour().masksEveryForm()
        || then.equals(now)
        || !then.toString().contains(Secret.MASK)) {
      return now;
    }
    String pattern =
        Stream.of(then.toString().split(Pattern.quote(Secret.MASK), -1))
            .map(Pattern::quote)
            .collect(Collectors.joining("[^\"]+"));
    return Pattern.matches(pattern, now.toString()) ? then : now;
  }
}
