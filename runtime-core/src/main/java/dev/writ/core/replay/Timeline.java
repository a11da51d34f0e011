package dev.writ.core.replay;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.StepEvent;
import dev.writ.run.Wait;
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
  private final Map<String, Instant> askedAt = new HashMap<>();
  private Duration longestApproval = Duration.ZERO;
  private boolean approvalExpired;

  void add(JournalEvent event, long sequence, Instant time) {
    if (event instanceof StepEvent about && !(event instanceof StepEvent.Repeating)) {
      first.putIfAbsent(about.step(), sequence);
      endStretch(about.step(), time);
      if (event instanceof StepEvent.Started || event instanceof StepEvent.Resumed) {
        executingSince.put(about.step(), time);
      } else if (!(event instanceof StepEvent.Waiting)) {
        last.put(about.step(), sequence);
      }
    } else if (event instanceof RunEvent.Recovered) {
      // Nothing executed while the process was down, and a timeout starts afresh.
      executingSince.replaceAll((running, since) -> time);
    } else if (event instanceof CallEvent.WaitOpened wait
        && wait.kind().equals(Wait.Kind.APPROVAL)) {
      askedAt.put(wait.waitId(), time);
    } else if (event instanceof CallEvent.Answered answer) {
      approvalExpired |= answer.answer() == CallEvent.Answer.EXPIRED;
      if (answer.by() != null) {
        longestApproval =
            longer(
                longestApproval,
                Duration.between(askedAt.getOrDefault(answer.waitId(), time), time));
      }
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
