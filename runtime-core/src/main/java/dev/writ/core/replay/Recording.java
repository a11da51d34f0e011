package dev.writ.core.replay;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.StepEvent;
import dev.writ.core.policy.PolicyValue;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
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
import org.jspecify.annotations.Nullable;

/**
 * A recorded run up to its terminal event, arranged by step and call, with how long things took.
 */
final class Recording {
  /** The events that followed one request, and the host's ceiling when it was made. */
  record Served(@Nullable PolicyValue ceiling, List<CallEvent> events) {}

  private static final BinaryOperator<Duration> LONGER = BinaryOperator.maxBy(Duration::compareTo);

  private final RunState state;
  private final Map<CallId, Served> served = new HashMap<>();
  private final Set<String> stopped = new HashSet<>();
  private final Map<String, Long> first = new HashMap<>();
  private final Map<String, Long> last = new HashMap<>();
  private final Map<String, Instant> executingSince = new HashMap<>();
  private final Map<String, Duration> longestStretch = new HashMap<>();
  private final Map<String, Instant> askedAt = new HashMap<>();
  private Duration longestApproval = Duration.ZERO;
  private boolean approvalExpired;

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
      } else if (event instanceof RunEvent.Recovered) {
        // Nothing executed while the process was down, and a timeout starts afresh.
        executingSince.replaceAll((running, since) -> time);
      }
    }
  }

  private void add(CallEvent event, Instant time) {
    if (event instanceof CallEvent.Requested) {
      served.put(event.id(), new Served(state.ceiling(), new ArrayList<>()));
      return;
    }
    served(event.id()).events().add(event);
    if (event instanceof CallEvent.WaitOpened wait && wait.kind().equals(Wait.Kind.APPROVAL)) {
      askedAt.put(wait.waitId(), time);
    } else if (event instanceof CallEvent.Answered answer) {
      approvalExpired |= answer.answer() == CallEvent.Answer.EXPIRED;
      if (answer.by() != null) {
        Duration waited = Duration.between(askedAt.getOrDefault(answer.waitId(), time), time);
        longestApproval = LONGER.apply(longestApproval, waited);
      }
    }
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

  /** The longest that an approval waited for its answer. */
  Duration longestApproval() {
    return longestApproval;
  }

  boolean hasExpiredApproval() {
    return approvalExpired;
  }
}
