package dev.writ.core.state;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What look-up hooks last said about writes with unknown outcomes, and when they are asked again.
 */
public final class LookUpTimers {
  private final Map<CallId, CallEvent.LookedUp> answers = new LinkedHashMap<>();
  private final Set<CallId> due = new LinkedHashSet<>();

  void follow(CallEvent event, CallState call) {
    if (!call.isUnknown()) {
      answers.remove(call.id());
      due.remove(call.id());
    } else if (event instanceof CallEvent.LookedUp answer) {
      answers.put(call.id(), answer);
      due.remove(call.id());
    } else if (event instanceof CallEvent.LookUpDue) {
      due.add(call.id());
    }
  }

  public Optional<CallEvent.LookedUp> lastAnswer(CallId call) {
    return Optional.ofNullable(answers.get(call));
  }

  /** The calls whose timers have fired, and whose hooks have yet to answer. */
  public Set<CallId> due() {
    return Collections.unmodifiableSet(due);
  }

  /** The calls whose timers must fire by now. */
  public List<CallId> expired(Instant now) {
    return set()
        .filter(answer -> !due.contains(answer.id()) && !now.isBefore(answer.again()))
        .map(CallEvent::id)
        .toList();
  }

  /** The earliest time for which a hook has yet to answer; with or without those that have come. */
  public Optional<Instant> next(boolean dueToo) {
    return answers.isEmpty()
        ? Optional.empty()
        : set()
            .filter(answer -> dueToo || !due.contains(answer.id()))
            .map(CallEvent.LookedUp::again)
            .min(Comparator.naturalOrder());
  }

  private Stream<CallEvent.LookedUp> set() {
    return answers.values().stream().filter(answer -> answer.again() != null);
  }
}
