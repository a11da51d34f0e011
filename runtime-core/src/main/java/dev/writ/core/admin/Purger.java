package dev.writ.core.admin;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.admin.Collected;
import dev.writ.admin.Damage;
import dev.writ.admin.Purge;
import dev.writ.admin.Retention;
import dev.writ.core.event.SessionPart;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.store.OwnRuns;
import dev.writ.core.store.StoredRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Reservation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides which runs may go, and removes them.
 *
 * <p>A source learns what has been retried or compensated by reading its successors, so they stay
 * for as long as it does, and go after it. A run also stays while one that was derived from it
 * does, and the runs of a session stay or go together. Its reservations stay, with its tombstone,
 * so that a purge resets no limit.
 */
final class Purger {

  private static final int PAGE = 10_000;

  private final AdminScope scope;
  private final Retention retention;
  private final Collector collector;
  private final Map<Key, Candidate> going = new HashMap<>();
  private final Map<RunSummary, String> kept = new LinkedHashMap<>();

  /** By a run, the runs that must stay while it does, and why. */
  private final Map<Key, Map<Key, String>> needs = new HashMap<>();

  private final Map<Key, Key> claimedFrom = new HashMap<>();

  private record Key(Tenant tenant, RunId run) {
    static Key of(RunSummary run) {
      return new Key(run.tenant(), run.id());
    }
  }

  private record Candidate(
      RunSummary summary,
      long events,
      String head,
      List<Reservation> reservations,
      Set<Collector.Key> artifacts) {}

  private record PurgeValue(
      List<RunSummary> runs, Map<RunSummary, String> kept, Collected collected) implements Purge {}

  Purger(AdminScope scope, Retention retention) {
    boolean named = !retention.ids().isEmpty() || !retention.context().isEmpty();
    if (retention.before().isEmpty() && !named && scope.only().isEmpty()) {
      throw misuse("To purge a whole tenant, name it with Admin.tenant.");
    }
    this.scope = named ? scope.narrowedTo(scope.named()) : scope;
    this.retention = retention;
    this.collector = new Collector(this.scope, Duration.ZERO);
  }

  Purge preview() {
    decide();
    return new PurgeValue(oldestFirst(), Collections.unmodifiableMap(kept), unreachable());
  }

  Purge purge() {
    decide();
    Set<Key> gone = new HashSet<>();
    for (RunSummary run : oldestFirst()) {
      Deque<Key> line = new ArrayDeque<>();
      for (Key key = Key.of(run);
          key != null && going.containsKey(key) && !gone.contains(key) && !line.contains(key);
          key = claimedFrom.get(key)) {
        line.push(key);
      }
      line.forEach(key -> remove(key, gone));
    }
    Collected collected = collector.delete(unreachable());
    // Even if nothing went: the last purge may have been cut short.
    scope.store().journal().reclaim();
    return new PurgeValue(oldestFirst(), Collections.unmodifiableMap(kept), collected);
  }

  private void remove(Key key, Set<Key> gone) {
    Candidate run = going.get(key);
    if (run == null) {
      return;
    }
    Entry tombstone =
        StoredRuns.tombstone(run.events(), run.head(), Instant.now())
            .reservations(run.reservations());
    try {
      scope.store().journal().purge(key.tenant(), key.run(), run.events(), tombstone);
      gone.add(key);
    } catch (WritException e) {
      if (!e.code().equals(ErrorCode.STORE_CONFLICT)) {
        throw e;
      }
      going.remove(key);
      kept.put(run.summary(), "It changed during the purge.");
      keepWhatIsNeededBy(List.of(key), gone);
    }
  }

  private void decide() {
    for (RunId id : retention.ids()) {
      if (!exists(scope.named(), id)) {
        throw new WritException(
            ErrorCode.NOT_FOUND,
            "There is no run " + id + " of tenant " + scope.named() + ". Nothing was purged.");
      }
    }
    Map<RunSummary, Damage> damaged = scope.scan(toRead(), this::consider);
    String unreadable = "It cannot be read, so it may have an unresolved effect. ";
    damaged.forEach(
        (run, damage) -> {
          if (isSelected(run)) {
            kept.put(run, unreadable + damage.failure().message());
          }
        });
    keepWhatIsNeededBy(
        needs.keySet().stream().filter(run -> !going.containsKey(run)).toList(), Set.of());
  }

  /**
   * By context, only what the index finds is read. A derived run has its source's context, so all
   * that could keep one of them is among them.
   */
  private Predicate<RunSummary> toRead() {
    Journal journal = scope.store().journal();
    if (retention.context().isEmpty() || !journal.keepsIndex()) {
      return run -> true;
    }
    Set<Key> found = new HashSet<>();
    RunQuery query = RunQuery.all().tenant(scope.named()).context(retention.context()).limit(PAGE);
    for (List<RunSummary> page = journal.find(query);
        !page.isEmpty();
        page = journal.find(query.after(page.get(page.size() - 1)))) {
      page.forEach(run -> found.add(Key.of(run)));
    }
    return run -> found.contains(Key.of(run));
  }

  private boolean exists(Tenant tenant, RunId id) {
    try {
      return !scope.store().journal().read(tenant, id).isEmpty();
    } catch (WritException e) {
      if (!e.code().equals(ErrorCode.STORE_CORRUPT)) {
        throw e;
      }
      return true;
    }
  }

  private boolean isSelected(RunSummary run) {
    return !run.tenant().equals(OwnRuns.TENANT)
        && retention
            .before()
            .map(run.updated()::isBefore)
            .orElse(retention.ids().isEmpty() || retention.ids().contains(run.id()));
  }

  private void consider(AdminScope.Found found) {
    RunSummary run = found.summary();
    Key key = Key.of(run);
    RunState state = found.history().state();
    String derived = "Run " + run.id() + " is derived from it, and stays.";
    state.setup().lineage().source().ifPresent(source -> need(key, source, derived));
    for (RunId successor : state.relatives().successors()) {
      need(key, successor, "It is a successor of run " + run.id() + ", which stays.");
      claimedFrom.put(new Key(run.tenant(), successor), key);
    }
    SessionPart part = state.setup().lineage().session();
    if (part != null) {
      String whole = "Run " + run.id() + " of its session stays.";
      need(key, part.next(), whole);
      need(key, part.idOf(Math.max(1, part.number() - 1)), whole);
    }
    if (!state.status().isFinished()) {
      state
          .relatives()
          .children()
          .forEach(child -> need(key, child, "Its parent " + run.id() + " may yet await it."));
    }
    if ((isSelected(run) || retention.ids().contains(state.setup().address()))
        && state.setup().contextFingerprints().containsAll(retention.context())) {
      reasonToKeep(found)
          .ifPresentOrElse(why -> kept.put(run, why), () -> going.put(key, candidate(found)));
    }
  }

  private Candidate candidate(AdminScope.Found found) {
    List<Entry> entries = found.entries();
    List<Reservation> taken =
        entries.stream().flatMap(entry -> entry.reservations().stream()).toList();
    return new Candidate(
        found.summary(), entries.size(), found.history().head(), taken, collector.namedBy(found));
  }

  private void need(Key run, RunId other, String why) {
    needs.computeIfAbsent(run, unused -> new HashMap<>()).put(new Key(run.tenant(), other), why);
  }

  private Optional<String> reasonToKeep(AdminScope.Found found) {
    RunState state = found.history().state();
    if (found.summary().flow().equals(OwnRuns.FREEZE)) {
      return Optional.of("It records a frozen version.");
    } else if (OwnRuns.isPause(found.summary().id())) {
      return Optional.of("It records a pause or an unpause.");
    } else if (state.takesMessage()) {
      return Optional.of("Its session is open. Close it first.");
    } else if (OwnRuns.nextScheduleRecord(found.summary().id())
        .filter(next -> !exists(found.summary().tenant(), next))
        .isPresent()) {
      return Optional.of("It records how far a schedule has come.");
    } else if (!state.status().isFinished()) {
      return Optional.of("It is " + state.status() + ".");
    } else if (state.relatives().areOwedReport(state.status())) {
      return Optional.of("Its parent, its children or its session have yet to hear of its end.");
    }
    List<String> owedTo =
        found.entries().stream()
            .flatMap(entry -> entry.owedTo().stream())
            .distinct()
            .sorted()
            .toList();
    if (!owedTo.isEmpty()) {
      return Optional.of(
          "Some of its events have yet to be delivered to %s. Wait for that, or remove the subscription."
              .formatted(String.join(" and ", owedTo)));
    }
    for (CallState call : state.calls().all()) {
      if (call.isWrite() && call.isUnresolved()) {
        return Optional.of(
            "Its call to %s in step %s is unresolved. Reconcile it first."
                .formatted(call.tool(), call.step()));
      }
    }
    return state.relatives().successors().stream()
        .filter(claim -> !exists(state.setup().tenant(), claim))
        .map(claim -> "It was claimed for run " + claim + ", which has not been created.")
        .findFirst();
  }

  private void keepWhatIsNeededBy(List<Key> staying, Set<Key> gone) {
    Deque<Key> open = new ArrayDeque<>(staying);
    while (!open.isEmpty()) {
      needs
          .getOrDefault(open.pop(), Map.of())
          .forEach(
              (needed, why) -> {
                Candidate saved = gone.contains(needed) ? null : going.remove(needed);
                if (saved != null) {
                  kept.put(saved.summary(), why);
                  open.push(needed);
                }
              });
    }
  }

  /**
   * The runs are read again, since one may have been derived from a purged run at the last moment.
   */
  private Collected unreachable() {
    collector.keepAllBut(
        going.values().stream()
            .flatMap(run -> run.artifacts().stream())
            .collect(Collectors.toSet()));
    return collector.mark(run -> !going.containsKey(Key.of(run)));
  }

  private List<RunSummary> oldestFirst() {
    return going.values().stream()
        .map(Candidate::summary)
        .sorted(
            Comparator.comparing(RunSummary::started)
                .thenComparing(run -> run.tenant().name())
                .thenComparing(run -> run.id().value()))
        .toList();
  }
}
