package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.journal.Draft;
import dev.writ.json.Json;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.time.Instant;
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

/** The waits of one run: those that are open, and what closed the others. */
final class Waits {
  private final Map<String, WaitState> open = new LinkedHashMap<>();
  private final Map<String, Draft> closedBy = new HashMap<>();
  private final NavigableSet<WaitState> expiring =
      new TreeSet<>(
          Comparator.<WaitState, Instant>comparing(wait -> requireNonNull(wait.expires()))
              .thenComparing(WaitState::id));

  /** Follows an event that made an effect enter or leave a wait. */
  void update(EffectState before, EffectState after, Draft event) {
    WaitState closed = open.remove(before.openWait());
    if (closed != null) {
      closedBy.put(closed.id(), event);
      if (closed.expires() != null) {
        expiring.remove(closed);
      }
      return;
    }
    Wait.Kind kind =
        after.phase() == EffectState.Phase.ASKED ? Wait.Kind.APPROVAL : Wait.Kind.IN_DOUBT;
    Instant expires =
        event.data().find("expires").map(time -> Instant.parse(time.asText())).orElse(null);
    WaitState wait =
        new WaitState(
            after.openWait(), kind, after.call(), event.data().get("reason").asText(), expires);
    open.put(wait.id(), wait);
    if (expires != null) {
      expiring.add(wait);
    }
  }

  /**
   * An id that covers the call's arguments, and that no other wait has had: an answer that is sent
   * twice must not settle the doubt of a later dispatch.
   */
  String nextId(RunId run, Call call) {
    String digest =
        Json.from(
                List.of(call.step(), call.key(), call.inputDigest(), open.size() + closedBy.size()))
            .digest();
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
