package dev.writ.core.state;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Family;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.RunSetup;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The business keys that a run keeps from its relatives, as the fold of its events.
 *
 * <p>Each key of a {@link Family} is a meter with room for one. A run claims it with the intent of
 * a write, and gives it back if that write turns out to have changed nothing. A run without
 * relatives claims nothing until it starts a child, and then claims all the keys that it has used.
 */
public final class KeyClaims {
  /** The name under which a store counts the claims. No limit can have it. */
  private static final String METER = "business key";

  private final RunSetup run;
  private final Set<String> inherited = new HashSet<>();
  private final Map<String, Claim> claims = new HashMap<>();
  private @Nullable RunId founder;

  /** When a key was claimed, and the calls that have used it or may have. */
  private record Claim(Instant time, Set<CallId> calls) {}

  KeyClaims(RunSetup run) {
    this.run = run;
    Family family = run.lineage().family();
    if (family != null) {
      founder = family.founder();
      inherited.addAll(family.claimed());
    }
  }

  /** Takes in an event about a call, and returns what that claims or gives back. */
  List<Reservation> follow(CallEvent event, CallState call, Calls calls, Instant time) {
    if (founder != null) {
      return update(call, time);
    } else if (!(event instanceof CallEvent.Requested && Relatives.startsChild(run, call))) {
      return List.of();
    }
    founder = run.id();
    List<Reservation> made = new ArrayList<>();
    for (Lineage.Write write : run.lineage().writes()) {
      for (String key : keys(write.tool(), write.businessKey(), write.inputDigest())) {
        if (inherited.add(key)) {
          made.add(new Reservation(METER, key, time, BigDecimal.ONE));
        }
      }
    }
    calls.all().forEach(earlier -> made.addAll(update(earlier, time)));
    return made;
  }

  private List<Reservation> update(CallState call, Instant time) {
    List<Reservation> made = new ArrayList<>();
    for (String key : keysNotInherited(call)) {
      Claim claim = claims.get(key);
      if (mayHaveWritten(call)) {
        if (claim == null) {
          made.add(new Reservation(METER, key, time, BigDecimal.ONE));
        }
        claims
            .computeIfAbsent(key, unused -> new Claim(time, new HashSet<>()))
            .calls()
            .add(call.id());
      } else if (claim != null && claim.calls().remove(call.id()) && claim.calls().isEmpty()) {
        claims.remove(key);
        made.add(new Reservation(METER, key, claim.time(), BigDecimal.ONE.negate()));
      }
    }
    return made;
  }

  private static boolean mayHaveWritten(CallState call) {
    Outcome outcome = call.outcome();
    return outcome == null
        ? call.sent().stream().anyMatch(Dispatch::isUnresolved)
        : call.dispatches() > 0 && outcome.mayHaveChanged();
  }

  private List<String> keysNotInherited(CallState call) {
    return keys(call.tool(), call.authorization().businessKey(), call.call().inputDigest()).stream()
        .filter(key -> !inherited.contains(key))
        .toList();
  }

  private List<String> keys(String tool, String businessKey, String inputDigest) {
    return founder == null || businessKey.isEmpty()
        ? List.of()
        : Calls.subjects(tool, businessKey, inputDigest)
            .map(subject -> RunIndex.fingerprint(requireNonNull(founder).value(), subject))
            .toList();
  }

  /** The meters that a call would have to claim. If one is not empty, a relative has its key. */
  public List<Meter> neededBy(CallState call) {
    return keysNotInherited(call).stream()
        .filter(key -> !claims.containsKey(key))
        .map(key -> new Meter(run.tenant(), METER, key))
        .toList();
  }

  /** What a retry, a repair or the session's next run takes over, if the run has relatives. */
  public @Nullable Family forSuccessor() {
    return founder == null
        ? null
        : new Family(
            founder,
            Stream.concat(inherited.stream(), claims.keySet().stream())
                .collect(Collectors.toUnmodifiableSet()));
  }

  /** What a child of the run begins with. */
  public Family forChild() {
    return new Family(requireNonNull(founder), Set.of());
  }
}
