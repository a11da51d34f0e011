package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.JournalEvent;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The waits of one run: those that are open, and what closed the others. */
public final class Waits {
  private final Map<String, WaitState> open = new LinkedHashMap<>();
  private final Map<String, JournalEvent> closedBy = new HashMap<>();
  private final List<Answered> answers = new ArrayList<>();
  private final Map<Wait.Kind, List<String>> everOpened = new HashMap<>();
  private final NavigableSet<WaitState> expiring =
      new TreeSet<>(
          Comparator.<WaitState, Instant>comparing(wait -> requireNonNull(wait.due()))
              .thenComparing(WaitState::id));

  /** By kind, when each open wait began, the oldest first. */
  private final Map<Wait.Kind, Map<String, Instant>> began = new HashMap<>();

  /** The calls that have backed off since the run was last unblocked. */
  final Map<CallId, Outage> outages = new HashMap<>();

  private final RunId run;
  private final Supplier<Instant> eventTime;
  private final Consumer<String> onClose;
  private int closedForPeople;
  private long millisForPeople;

  /** An event that closed a wait, or was one of several approvals of it. */
  public record Answered(WaitState about, Instant asked, Instant time, JournalEvent event) {}

  Waits(RunId run, Supplier<Instant> eventTime, Consumer<String> onClose) {
    this.eventTime = eventTime;
    this.run = run;
    this.onClose = onClose;
  }

  void add(WaitState wait) {
    open.put(wait.id(), wait);
    began
        .computeIfAbsent(wait.kind(), unused -> new LinkedHashMap<>())
        .put(wait.id(), eventTime.get());
    everOpened.computeIfAbsent(wait.kind(), unused -> new ArrayList<>()).add(wait.id());
    if (wait.due() != null) {
      expiring.add(wait);
    }
  }

  /** Opens and closes a call's waits as an event about it says. */
  void follow(CallEvent event, CallState before, CallState after, Approvals approvals) {
    if (!before.openWait().isEmpty() && !before.openWait().equals(after.openWait())) {
      close(before.openWait(), event);
    }
    if (event instanceof CallEvent.Endorsed vote) {
      note(requireNonNull(open.get(vote.waitId())), event);
    } else if (event instanceof CallEvent.WaitOpened wait) {
      add(
          new WaitState(
              wait.waitId(),
              wait.kind(),
              after.step(),
              after.id(),
              wait.reason(),
              wait.expires(),
              wait.expires()));
      if (after.phase() == CallState.Phase.BACKING_OFF) {
        outages.merge(
            after.id(),
            new Outage(eventTime.get(), 1),
            (old, one) -> new Outage(old.since(), old.backOffs() + 1));
      }
    } else if (event instanceof CallEvent.Held held) {
      add(
          new WaitState(
              held.waitId(),
              held.kind(),
              after.step(),
              after.id(),
              held.reason(),
              held.room(),
              held.recheck()));
    }
    if (find(after.openWait()).filter(wait -> wait.kind().equals(Wait.Kind.APPROVAL)).isPresent()) {
      schedule(after.openWait(), approvals.of(after.id()).nextTimer());
    }
  }

  /** Has an open wait come due at that time, or else when it expires. */
  private void schedule(String id, Optional<Instant> timer) {
    WaitState old = requireNonNull(open.get(id));
    Instant due =
        Stream.concat(timer.stream(), Stream.ofNullable(old.expires()))
            .min(Comparator.naturalOrder())
            .orElse(null);
    WaitState next =
        new WaitState(id, old.kind(), old.step(), old.call(), old.reason(), old.expires(), due);
    open.put(id, next);
    if (old.due() != null) {
      expiring.remove(old);
    }
    if (due != null) {
      expiring.add(next);
    }
  }

  void close(String id, JournalEvent event) {
    WaitState closed = requireNonNull(open.remove(id));
    closedBy.put(id, event);
    note(closed, event);
    Instant opened = requireNonNull(began.get(closed.kind())).remove(id);
    if (closed.kind().needsPerson()) {
      closedForPeople++;
      millisForPeople += Math.max(0, Duration.between(opened, eventTime.get()).toMillis());
    }
    onClose.accept(id);
    if (closed.due() != null) {
      expiring.remove(closed);
    }
  }

  private void note(WaitState wait, JournalEvent event) {
    if (wait.kind().needsPerson()) {
      answers.add(new Answered(wait, since(wait), eventTime.get(), event));
    }
  }

  /** Those to waits for a person, in the order of their events. */
  public List<Answered> answers() {
    return Collections.unmodifiableList(answers);
  }

  /**
   * An id that covers what the wait is about, and that no other wait has had: an answer that is
   * sent twice must not settle the doubt of a later dispatch.
   */
  public String nextId(String... about) {
    String digest = Json.from(List.of(List.of(about), open.size() + closedBy.size())).digest();
    return run + ":" + digest.substring(digest.length() - 12);
  }

  /** The ids of every wait of this kind, open or closed. */
  public List<String> everOpened(Wait.Kind kind) {
    return Collections.unmodifiableList(everOpened.getOrDefault(kind, List.of()));
  }

  boolean isOpen(String id) {
    return open.containsKey(id);
  }

  public Collection<WaitState> open() {
    return Collections.unmodifiableCollection(open.values());
  }

  /** Each kind of wait that is open, and when the oldest of that kind began. */
  public Map<Wait.Kind, Instant> since() {
    Map<Wait.Kind, Instant> oldest = new HashMap<>();
    began.forEach(
        (kind, times) ->
            times.values().stream().findFirst().ifPresent(time -> oldest.put(kind, time)));
    return oldest;
  }

  /** When an open wait began. */
  public Instant since(WaitState wait) {
    return requireNonNull(requireNonNull(began.get(wait.kind())).get(wait.id()));
  }

  public Optional<WaitState> find(String id) {
    return Optional.ofNullable(open.get(id));
  }

  public Optional<JournalEvent> closedBy(String id) {
    return Optional.ofNullable(closedBy.get(id));
  }

  /** The waits that come due, the earliest first. */
  public Collection<WaitState> expiring() {
    return Collections.unmodifiableCollection(expiring);
  }

  /** How many waits for a person have closed. */
  public int closedForPeople() {
    return closedForPeople;
  }

  /** How long those were open, added up. */
  public Duration timeForPeople() {
    return Duration.ofMillis(millisForPeople);
  }

  Optional<Instant> nextExpiry() {
    return expiring.isEmpty() ? Optional.empty() : Optional.ofNullable(expiring.first().due());
  }
}
