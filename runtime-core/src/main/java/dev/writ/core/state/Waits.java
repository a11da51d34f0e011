package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Draft;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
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

/** The waits of one run: those that are open, and what closed the others. */
final class Waits {
  private final Map<String, WaitState> open = new LinkedHashMap<>();
  private final Map<String, Draft> closedBy = new HashMap<>();
  private final Map<Wait.Kind, List<String>> everOpened = new HashMap<>();
  private final NavigableSet<WaitState> expiring =
      new TreeSet<>(
          Comparator.<WaitState, Instant>comparing(wait -> requireNonNull(wait.expires()))
              .thenComparing(WaitState::id));

  private final Consumer<String> onClose;

  Waits(Consumer<String> onClose) {
    this.onClose = onClose;
  }

  /** Follows an event that made an effect enter or leave a wait. */
  void update(EffectState before, EffectState after, Draft event) {
    if (!before.openWait().isEmpty()) {
      close(before.openWait(), event);
      return;
    }
    Wait.Kind kind =
        switch (EventType.of(event)) {
          case APPROVAL_REQUESTED -> Wait.Kind.APPROVAL;
          case TIMER_SET -> Wait.Kind.TIMER;
          case SIGNAL_REQUESTED -> Wait.Kind.SIGNAL;
          default -> Wait.Kind.IN_DOUBT;
        };
    Instant expires =
        event.data().find("expires").map(time -> Instant.parse(time.asText())).orElse(null);
    open(
        new WaitState(
            after.openWait(),
            kind,
            after.step(),
            after.call(),
            event.data().get("reason").asText(),
            expires));
  }

  void open(WaitState wait) {
    open.put(wait.id(), wait);
    everOpened.computeIfAbsent(wait.kind(), unused -> new ArrayList<>()).add(wait.id());
    if (wait.expires() != null) {
      expiring.add(wait);
    }
  }

  void close(String id, Draft event) {
    WaitState closed = requireNonNull(open.remove(id));
    closedBy.put(id, event);

    onClose.accept(id);
    if (closed.expires() != null) {
      expiring.remove(closed);
    }
  }

  /** The ids of every wait of this kind, open or closed. */
  List<String> everOpened(Wait.Kind kind) {
    return everOpened.getOrDefault(kind, List.of());
  }

  /**
   * An id that covers the call's arguments, and that no other wait has had: an answer that is sent
   * twice must not settle the doubt of a later dispatch.
   */
  String nextId(RunId run, Call call) {
    return nextId(run, List.of(call.step(), call.key(), call.inputDigest()));
  }

  String nextId(RunId run, List<String> about) {
    String digest = Json.from(List.of(about, open.size() + closedBy.size())).digest();
    return run + ":" + digest.substring(digest.length() - 12);
  }

  boolean isOpen(String id) {
    return open.containsKey(id);
  }

  Collection<WaitState> open() {
    return Collections.unmodifiableCollection(open.values());
  }

  Optional<WaitState> find(String id) {
    return Optional.ofNullable(open.get(id));
  }

  Optional<Draft> closedBy(String id) {
    return Optional.ofNullable(closedBy.get(id));
  }

  Optional<Instant> nextExpiry() {
    return expiring.stream().findFirst().map(WaitState::expires);
  }

  List<WaitState> expired(Instant now) {
    return expiring.stream().takeWhile(wait -> !now.isBefore(wait.expires())).toList();
  }
}
