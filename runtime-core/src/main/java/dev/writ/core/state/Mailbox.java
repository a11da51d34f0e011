package dev.writ.core.state;

import dev.writ.core.event.Mail;
import dev.writ.core.event.SessionPart;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What was sent to a run and has not been taken, and the ids of all that was ever sent. */
public final class Mailbox {
  /** By name and then by id, in the order of arrival. */
  private final Map<String, Map<String, Mail>> kept = new TreeMap<>();

  private final Map<String, String> received = new HashMap<>();

  Mailbox(@Nullable SessionPart earlier) {
    if (earlier != null) {
      received.putAll(earlier.received());
      earlier.kept().forEach(this::add);
    }
  }

  void add(Mail mail) {
    received.put(mail.key(), mail.fingerprint());
    kept.computeIfAbsent(mail.name(), unused -> new LinkedHashMap<>()).put(mail.id(), mail);
  }

  /** A replay takes mail that it never received. */
  void take(String name, String id) {
    Optional.ofNullable(kept.get(name)).ifPresent(queue -> queue.remove(id));
  }

  /**
   * The mail of that name, oldest first. The end of a child stays, since it may be awaited again.
   */
  public Collection<Mail> named(String name) {
    return Collections.unmodifiableCollection(kept.getOrDefault(name, Map.of()).values());
  }

  public List<Mail> all() {
    return kept.values().stream().flatMap(queue -> queue.values().stream()).toList();
  }

  /** The fingerprint of everything that was ever sent, by its key. */
  public Map<String, String> received() {
    return Collections.unmodifiableMap(received);
  }
}
