package dev.writ.core.replay;

import dev.writ.core.journal.EventValue;
import dev.writ.core.state.EventType;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** When a recorded run's steps began and ended, and how long they and its approvals took. */
final class Timeline {
  private final Map<String, Long> first = new HashMap<>();
  private final Map<String, Long> last = new HashMap<>();
  private final Map<String, Instant> executingSince = new HashMap<>();
  private final Map<String, Duration> longestStretch = new HashMap<>();
  private final Map<JsonValue, Instant> askedAt = new HashMap<>();
  private Duration longestApproval = Duration.ZERO;
  private boolean approvalExpired;

  void add(EventValue event) {
    EventType type = EventType.of(event.draft());
    String step = event.draft().step();
    switch (type) {
      case STEP_STARTED, STEP_RESUMED -> {
        first.putIfAbsent(step, event.sequence());
        executingSince.put(step, event.time());
      }
      case STEP_WAITING -> endStretch(step, event.time());
      case STEP_SUCCEEDED, STEP_FAILED, STEP_SKIPPED, STEP_CANCELLED -> {
        first.putIfAbsent(step, event.sequence());
        last.put(step, event.sequence());
        endStretch(step, event.time());
      }
      // Nothing executed while the process was down, and a timeout starts afresh.
      case RUN_RECOVERED -> executingSince.replaceAll((running, since) -> event.time());
      case APPROVAL_REQUESTED -> askedAt.put(event.data().get("wait"), event.time());
      case APPROVAL_GRANTED, APPROVAL_DENIED -> {
        Instant asked = askedAt.getOrDefault(event.data().get("wait"), event.time());
        longestApproval = longer(longestApproval, Duration.between(asked, event.time()));
      }
      case APPROVAL_EXPIRED -> approvalExpired = true;
      default -> {}
    }
  }

  private void endStretch(String step, Instant end) {
    Instant since = executingSince.remove(step);
    if (since != null) {
      longestStretch.merge(step, Duration.between(since, end), Timeline::longer);
    }
  }

  private static Duration longer(Duration one, Duration other) {
    return one.compareTo(other) >= 0 ? one : other;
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
