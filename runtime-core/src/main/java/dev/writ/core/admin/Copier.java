package dev.writ.core.admin;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.admin.Copy;
import dev.writ.admin.Damage;
import dev.writ.core.crypt.SealedStore;
import dev.writ.core.store.DamageCatcher;
import dev.writ.core.store.OwnRuns;
import dev.writ.core.store.StoredRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import dev.writ.spi.StoreStatus;
import dev.writ.spi.StoreStatus.Phase;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Copies a store as it is kept, encrypted or not. Artifacts are copied before the runs, in case a
 * purge takes them meanwhile, and again after, for those that the runs stored in between.
 */
final class Copier {
  private final AdminScope source;
  private final Journal journal;
  private final Store target;
  private final Set<Collector.Key> copied = new HashSet<>();
  private final Set<Damage> damage = new LinkedHashSet<>();
  private long runs;

  private record CopyValue(long runs, long artifacts, List<Damage> damage) implements Copy {}

  Copier(AdminScope scope, Store target) {
    this.source = new AdminScope(SealedStore.raw(scope.store()), scope.only());
    this.journal = source.store().journal();
    this.target = SealedStore.raw(target);
  }

  /** Marks the target before it has any run, so that a copy which is cut short is held too. */
  Copy copy() {
    if (journal.keyring().isPresent() && source.only().isPresent()) {
      throw misuse("An encrypted store is copied whole, since its keyring is every tenant's.");
    }
    long generation = source.store().generation();
    target
        .journal()
        .setStoreStatus(checkEmpty(), new StoreStatus(generation + 1, Phase.ACTIVE, ""));
    Copy copy = fill(false);
    if (source.store().generation() != generation) {
      throw new WritException(
          ErrorCode.STORE_CONFLICT,
          "The store was marked as restored while it was copied. Discard the copy, and make another.");
    }
    return copy;
  }

  /** What the source holds, for a move that has nothing left to copy. */
  Copy count() {
    journal.scan((run, entries) -> runs++);
    return new CopyValue(runs, source.artifacts().size(), List.of());
  }

  /**
   * Copies the content.
   *
   * @param resuming whether the target may have some runs already, from a source that has not
   *     changed since
   */
  Copy fill(boolean resuming) {
    boolean moving = target.journal().storeStatus().phase() == Phase.MOVING_IN;
    Optional<Keyring> keyring = journal.keyring();
    if (resuming && target.journal().keyring().isPresent()) {
      return count(); // A move copies the keyring last, and only if it left nothing behind.
    }
    copyArtifacts();
    journal.scan(
        (run, entries) -> {
          // One tenant's runs can owe deliveries, so its copy has the store's subscriptions too.
          if (source.includes(run.tenant()) || run.tenant().equals(OwnRuns.TENANT)) {
            DamageCatcher.attempt(damage::add, run, () -> copy(run, entries.get(), resuming));
          }
        });
    copyArtifacts();
    if (!journal.keyring().equals(keyring)) {
      throw new WritException(
          ErrorCode.STORE_CONFLICT,
          "The store's keys changed while it was copied. Discard the copy, and make another.");
    }
    if (!moving || damage.isEmpty()) {
      keyring.ifPresent(keys -> target.journal().setKeyring(Optional.empty(), keys));
    }
    return new CopyValue(runs, copied.size(), List.copyOf(damage));
  }

  /** Refuses a target that is not empty or cannot be marked, and returns its status. */
  StoreStatus checkEmpty() {

    StoreStatus status = target.journal().storeStatus();
    if (target.journal().keyring().isPresent()
        || status.phase() == Phase.MOVING_OUT
        || status.phase() == Phase.MOVED) {
      refuseTarget();
    }
    target.journal().scan((run, entries) -> refuseTarget());
    target.artifacts().forEach(stored -> refuseTarget());
    target.journal().setStoreStatus(status, status);
    return status;
  }

  private static void refuseTarget() {
    throw misuse("The store to copy to is not empty. Give it a new one.");
  }

  private void copy(RunSummary run, List<Entry> entries, boolean resuming) {
    if (entries.isEmpty()) {
      throw new WritException(ErrorCode.STORE_CORRUPT, "It has no events.");
    } else if (!target.journal().keepsIndex()
        && entries.stream()
            .anyMatch(entry -> !entry.reservations().isEmpty() || !entry.owedTo().isEmpty())) {
      throw misuse(
          "Run %s has reservations or deliveries, which the store to copy to would lose. Use one whose journal keeps the index.",
          run.id());
    }
    if (!resuming || target.journal().read(run.tenant(), run.id()).isEmpty()) {
      target.journal().append(run, entries);
    }
    if (StoredRuns.isPurged(entries)) {
      target.journal().purge(run.tenant(), run.id(), 1, entries.get(0));
    }
    runs++;
  }

  private void copyArtifacts() {
    for (StoredArtifact stored : source.artifacts()) {
      Collector.Key key = Collector.Key.of(stored);
      if (!copied.contains(key)) {
        DamageCatcher.attempt(
            this::unlessCollected,
            stored,
            () -> {
              copy(stored);
              copied.add(key);
            });
      }
    }
  }

  private void unlessCollected(Damage finding) {
    if (!finding.failure().code().equals(ErrorCode.NOT_FOUND)) {
      damage.add(finding);
    }
  }

  private void copy(StoredArtifact stored) throws IOException {
    try (InputStream bytes = source.store().artifacts().open(stored.tenant(), stored.address())) {
      if (stored.address().startsWith("sha256:")) {
        target.artifacts().put(stored.tenant(), bytes);
      } else {
        target.artifacts().put(stored.tenant(), bytes, stored::address);
      }
    }
  }
}
