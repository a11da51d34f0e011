package dev.writ.core.admin;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.admin.Collected;
import dev.writ.admin.Damage;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.internal.Digests;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.StoredArtifact;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Finds the artifacts that no run names.
 *
 * <p>A call stores an artifact before the journal hears of it, so three things protect new ones.
 * They are listed before the runs are read. Whatever was stored since a run that is still at work
 * began is kept. And the store refuses to delete what has been put again since the listing.
 */
final class Collector {
  /** Allows for the clocks of other machines. */
  private static final Duration SKEW = Duration.ofMinutes(5);

  /** What unfinished puts have left is given at least this long. */
  private static final Duration IDLE = Duration.ofMinutes(10);

  private final AdminScope scope;
  private final Duration grace;
  private final Instant began = Instant.now();
  private final Map<Key, List<StoredArtifact>> candidates;
  private final Map<Tenant, Instant> busySince = new HashMap<>();

  record Key(Tenant tenant, String digest) {
    static Key of(StoredArtifact stored) {
      return new Key(stored.tenant(), stored.address());
    }
  }

  record CollectedValue(List<StoredArtifact> artifacts, List<Damage> damage) implements Collected {}

  /** Lists the artifacts that there are now. */
  Collector(AdminScope scope, Duration grace) {
    if (grace.isNegative()) {
      throw misuse("The grace cannot be negative, and is %s.", grace);
    }
    scope.readable();
    this.scope = scope;
    this.grace = grace;
    this.candidates =
        scope.artifacts().stream()
            .collect(Collectors.groupingBy(Key::of, LinkedHashMap::new, Collectors.toList()));
  }

  /** The candidates that a run names anywhere in any event, so an input keeps an import too. */
  Set<Key> namedBy(AdminScope.Found run) {
    return run.entries().stream()
        .flatMap(entry -> Digests.PATTERN.matcher(entry.body()).results())
        .map(digest -> new Key(run.summary().tenant(), digest.group()))
        .filter(candidates::containsKey)
        .collect(Collectors.toSet());
  }

  void keepAllBut(Set<Key> keys) {
    candidates.keySet().retainAll(keys);
  }

  /** What is left once the runs that stay have taken theirs. */
  Collected mark(Predicate<RunSummary> stays) {
    Set<Tenant> owners = candidates.keySet().stream().map(Key::tenant).collect(Collectors.toSet());
    Map<RunSummary, Damage> damage =
        scope.scan(
            run -> owners.contains(run.tenant()) && stays.test(run),
            run -> {
              namedBy(run).forEach(candidates::remove);
              if (mayBeAtWork(run.history().state())) {
                busySince.merge(
                    run.summary().tenant(), run.summary().started(), Collector::earlier);
              }
            });
    Set<Tenant> unknown =
        damage.keySet().stream().map(RunSummary::tenant).collect(Collectors.toSet());
    return new CollectedValue(
        candidates.values().stream()
            .flatMap(List::stream)
            .filter(stored -> !unknown.contains(stored.tenant()) && isOld(stored))
            .toList(),
        List.copyOf(damage.values()));
  }

  /** A timer may have fired with nothing committed yet, and a lost call may still be running. */
  private boolean mayBeAtWork(RunState run) {
    return run.status() == RunStatus.RUNNING
        || run.nextExpiry().filter(due -> due.isBefore(began.plus(SKEW))).isPresent()
        || run.calls().all().stream().anyMatch(CallState::isUnresolved);
  }

  private boolean isOld(StoredArtifact stored) {
    Instant busy = busySince.get(stored.tenant());
    return Duration.between(stored.stored(), began).compareTo(grace) >= 0
        && (busy == null || stored.stored().isBefore(busy.minus(SKEW)));
  }

  Collected delete(Collected unreachable) {
    List<StoredArtifact> deleted = new ArrayList<>();
    for (StoredArtifact stored : unreachable.artifacts()) {
      if (scope.store().artifacts().delete(stored)) {
        deleted.add(stored);
      }
    }
    return new CollectedValue(List.copyOf(deleted), unreachable.damage());
  }

  /** Such leftovers have no tenant yet, so they are no one tenant's to remove. */
  void sweep() {
    if (scope.only().isEmpty() && grace.compareTo(Duration.between(Instant.EPOCH, began)) < 0) {
      Instant idleSince = earlier(began.minus(IDLE), began.minus(grace));
      scope
          .store()
          .artifacts()
          .sweep(busySince.values().stream().reduce(idleSince, Collector::earlier));
    }
  }

  private static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }
}
