package dev.writ.core.admin;

import static dev.writ.core.document.Errors.misuse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.admin.Damage;
import dev.writ.core.crypt.SealedStore;
import dev.writ.core.journal.Link;
import dev.writ.core.plan.Compiler;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.state.History;
import dev.writ.core.store.DamageCatcher;
import dev.writ.core.store.StoredRuns;
import dev.writ.core.store.Summaries;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.run.Event;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The part of a store that an admin may touch. Every walk over runs or artifacts goes through here.
 */
record AdminScope(Store store, Optional<Tenant> only) {
  private static final int PLANS_KEPT = 64;
  private static final Pattern TOMBSTONE =
      Pattern.compile("\\{\"head\":\"sha256:[0-9a-f]{64}\",\"purged\":[0-9]+}");

  /** A run as the journal has it, and as its events tell it. */
  record Found(RunSummary summary, List<Entry> entries, History history) {}

  AdminScope narrowedTo(Tenant tenant) {
    if (!includes(tenant)) {
      throw misuse("This is the admin of tenant %s, which cannot act for another.", named());
    }
    return new AdminScope(store, Optional.of(tenant));
  }

  boolean includes(Tenant tenant) {
    return only.orElse(tenant).equals(tenant);
  }

  /** The store as it is kept, for what concerns every tenant. */
  Store whole(String action) {
    if (only.isPresent()) {
      throw misuse("A store is %s whole. Use an admin that is narrowed to no tenant.", action);
    }
    return SealedStore.raw(store);
  }

  /** Whose run or artifact an id or a digest means. */
  Tenant named() {
    return only.orElse(Tenant.DEFAULT);
  }

  Store readable() {
    return SealedStore.readable(store);
  }

  List<StoredArtifact> artifacts() {
    List<StoredArtifact> all = new ArrayList<>();
    store
        .artifacts()
        .forEach(
            stored -> {
              if (includes(stored.tenant())) {
                all.add(stored);
              }
            });
    all.sort(
        Comparator.comparing((StoredArtifact stored) -> stored.tenant().name())
            .thenComparing(StoredArtifact::address));
    return Collections.unmodifiableList(all);
  }

  /**
   * Visits the wanted runs as of one moment, but no tombstone, and returns those that are damaged.
   */
  Map<RunSummary, Damage> scan(Predicate<RunSummary> wanted, Consumer<Found> visitor) {
    Map<RunSummary, Damage> damage = new LinkedHashMap<>();
    Cache<JsonObject, PlanValue> plans =
        Caffeine.newBuilder().executor(Runnable::run).maximumSize(PLANS_KEPT).build();
    readable()
        .journal()
        .scan(
            (run, reader) -> {
              if (includes(run.tenant()) && wanted.test(run)) {
                List<Found> found = new ArrayList<>();
                DamageCatcher.attempt(
                    finding -> damage.put(run, finding),
                    run,
                    () -> restore(run, reader.get(), plans).ifPresent(found::add));
                found.forEach(visitor);
              }
            });
    return damage;
  }

  private static Optional<Found> restore(
      RunSummary run, List<Entry> entries, Cache<JsonObject, PlanValue> plans) {
    if (StoredRuns.isPurged(entries)) {
      if (!TOMBSTONE.matcher(entries.get(0).body()).matches()) {
        throw new WritException(ErrorCode.STORE_CORRUPT, "Its tombstone is damaged.");
      }
      return Optional.empty();
    }
    History history =
        StoredRuns.restore(
            run.tenant(), run.id(), entries, plan -> plans.get(plan, Compiler::restore));
    List<Link> links = history.links();
    if (links.isEmpty()
        || IntStream.range(0, links.size())
            .anyMatch(i -> !describes(entries.get(i), links.get(i).event()))
        || !run.equals(Summaries.of(history))) {
      throw new WritException(
          ErrorCode.STORE_CORRUPT,
          "What the store lists about it differs from its events. Restore it from a backup.");
    }
    return Optional.of(new Found(run, entries, history));
  }

  private static boolean describes(Entry entry, Event event) {
    return entry.time().equals(event.time())
        && entry.type().equals(event.type())
        && entry.step().equals(event.step().orElse(""));
  }
}
