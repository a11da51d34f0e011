package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Actor;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.policy.Demand;
import dev.writ.core.policy.Ruling;
import dev.writ.run.Wait;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The approvals of one run's calls, as the fold of their events. */
public final class Approvals {
  private List<String> starters;
  private final Map<CallId, Approval> latest = new HashMap<>();
  private final Map<CallId, List<Demand>> met = new HashMap<>();
  private final Map<CallId, CallEvent.Answered> amendments = new HashMap<>();

  Approvals(List<String> starters) {
    this.starters = starters;
  }

  /** Whoever sends a session a message has started it too. */
  void addStarter(Actor sender) {
    starters = Stream.concat(starters.stream(), Stream.of(sender.name())).distinct().toList();
  }

  public List<String> starters() {
    return starters;
  }

  void follow(CallEvent event, Instant time) {
    CallId id = event.id();
    if (event instanceof CallEvent.WaitOpened wait && wait.kind().equals(Wait.Kind.APPROVAL)) {
      latest.put(id, Approval.open(wait.demands(), starters, time));
    } else if (event instanceof CallEvent.Endorsed vote) {
      latest.put(id, of(id).with(vote.by()));
    } else if (event instanceof CallEvent.Reminded) {
      latest.put(id, of(id).remindedAt(time));
    } else if (event instanceof CallEvent.Escalated up) {
      latest.put(
          id,
          of(id)
              .escalating(
                  demand ->
                      demand.rule().equals(up.rule())
                          && demand.escalation() != null
                          && demand.escalation().role().equals(up.role())));
    } else if (event instanceof CallEvent.Answered answer
        && answer.answer() == CallEvent.Answer.APPROVED) {
      Approval granted = of(id).with(requireNonNull(answer.by()));
      Invariants.check(granted.missing() == 0, event, "lacks an approver");
      met.computeIfAbsent(id, unused -> new ArrayList<>()).addAll(granted.demands());
    } else if (event instanceof CallEvent.Answered answer && answer.replacement() != null) {
      amendments.put(id, answer);
    }
  }

  /** The latest approval of a call that has had one. */
  public Approval of(CallId call) {
    return requireNonNull(latest.get(call), "The call has had no approval");
  }

  /** Whether the approvals that a call has had are all that this ruling asks for. */
  public boolean cover(CallState call, Ruling ruling) {
    return call.approved()
        && ruling.demands().stream()
            .allMatch(demand -> demand.isCoveredBy(met.getOrDefault(call.id(), List.of())));
  }

  /** The answer that gave other arguments in place of this call's. */
  public Optional<CallEvent.Answered> amendment(CallId call) {
    return Optional.ofNullable(amendments.get(call));
  }
}
