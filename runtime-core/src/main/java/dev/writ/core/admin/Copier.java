package dev.writ.core.admin;

import dev.writ.admin.Copy;
import dev.writ.admin.Damage;
import dev.writ.core.crypt.SealedStore;
import dev.writ.core.store.DamageCatcher;
import dev.writ.core.store.StoredRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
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
  private final Store target;
  private final Set<Collector.Key> copied = new HashSet<>();
  private final Set<Damage> damage = new LinkedHashSet<>();
  private long runs;

  private record CopyValue(long runs, long artifacts, List<Damage> damage) implements Copy {}

  Copier(AdminScope scope, Store target) {
    this.source = new AdminScope(SealedStore.raw(scope.store()), scope.only());
    this.target = SealedStore.raw(target);
  }

  Copy copy() {
    Optional<Keyring> keyring = source.store().journal().keyring();
    if (keyring.isPresent() && source.only().isPresent()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "An encrypted store is copied whole, since its keyring is every tenant's.");
    }
    checkEmpty();
    copyArtifacts();
    source
        .store()
        .journal()
        .scan(
            (run, entries) -> {
              if (source.includes(run.tenant())) {
                DamageCatcher.attempt(damage::add, run, () -> copy(run, entries.get()));
              }
            });
    copyArtifacts();
    if (!source.store().journal().keyring().equals(keyring)) {
      throw new WritException(
          ErrorCode.STORE_CONFLICT,
          "The store's keys changed while it was copied. Discard the copy, and make another.");
    }
    keyring.ifPresent(keys -> target.journal().setKeyring(Optional.empty(), keys));
    return new CopyValue(runs, copied.size(), List.copyOf(damage));
  }

  private void checkEmpty() {
    WritException used =
        new WritException(
            ErrorCode.INVALID_USE, "The store to copy to is not empty. Give it a new one.");
    if (target.journal().keyring().isPresent()) {
      throw used;
    }
    target
        .journal()
        .scan(
            (run, entries) -> {
              throw used;
            });
    target
        .artifacts()
        .forEach(
            stored -> {
              throw used;
            });
  }

  private void copy(RunSummary run, List<Entry> entries) {
    if (entries.isEmpty()) {
      throw new WritException(ErrorCode.STORE_CORRUPT, "It has no events.");
    } else if (!target.journal().keepsIndex()
        && entries.stream()
            .anyMatch(entry -> !entry.reservations().isEmpty() || !entry.owedTo().isEmpty())) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Run "
              + run.id()
              + " has reservations or deliveries, which the store to copy to would lose. Use one whose journal keeps the index.");
    }
    target.journal().append(run, entries);
    if (StoredRuns.isPurged(entries)) {
      target.journal().purge(run.tenant(), run.id(), 1, entries.get(0));
    }
    runs++;
  }

  private void copyArtifacts() {
    for (StoredArtifact stored : source.artifacts()) {
      Collector.Key key = new Collector.Key(stored.tenant(), stored.address());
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
