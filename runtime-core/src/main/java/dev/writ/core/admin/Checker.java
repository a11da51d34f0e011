package dev.writ.core.admin;

import dev.writ.admin.Checkup;
import dev.writ.admin.Damage;
import dev.writ.admin.EncryptedStore;
import dev.writ.core.crypt.SealedStore;
import dev.writ.core.plan.Compiler;
import dev.writ.core.store.DamageCatcher;
import dev.writ.core.store.OwnRuns;
import dev.writ.core.store.StoredRuns;
import dev.writ.core.store.StoredSubscriptions;
import dev.writ.core.store.Summaries;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.Artifact;
import dev.writ.run.RunId;
import dev.writ.run.RunIndex;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** Reads everything, and goes on past whatever is damaged. */
final class Checker {
  private Checker() {}

  private record CheckupValue(long runs, long artifacts, List<Damage> damage) implements Checkup {}

  static Checkup check(AdminScope scope) {
    Store store = scope.readable();
    AtomicLong read = new AtomicLong();
    Map<Collector.Key, RunId> needed = new LinkedHashMap<>();
    List<Damage> damage = new ArrayList<>();
    Predicate<Entry> isAskedFor = new AskedFor(store);
    Map<RunSummary, Damage> unreadable =
        scope.scan(
            run -> true,
            found -> {
              RunSummary run = found.summary();
              read.incrementAndGet();
              DamageCatcher.attempt(
                  damage::add, run, () -> verifyDerived(store, found, isAskedFor));
              for (Artifact artifact : found.history().state().artifacts()) {
                needed.put(new Collector.Key(run.tenant(), artifact.digest()), run.id());
              }
            });
    damage.addAll(unreadable.values());
    long runs = read.get() + unreadable.size();
    // Listed after the scan, so that it has whatever those runs had stored.
    List<StoredArtifact> artifacts = scope.artifacts();
    for (StoredArtifact stored : artifacts) {
      needed.remove(Collector.Key.of(stored));
      DamageCatcher.attempt(damage::add, stored, () -> verifyListed(store, stored));
    }
    needed.forEach((key, run) -> damage.add(missing(key, run)));
    return new CheckupValue(runs, artifacts.size(), List.copyOf(damage));
  }

  private static Damage missing(Collector.Key artifact, RunId run) {
    String why =
        "Run "
            + run
            + " stored it, and it is missing. Import it again, or restore it from a backup.";
    return Damage.of(
        artifact.tenant(), "artifact " + artifact.digest(), new Failure(ErrorCode.NOT_FOUND, why));
  }

  /**
   * Recomputes what the store keeps beside a run's events. An index may be missing, and a delivery
   * made.
   */
  private static void verifyDerived(
      Store store, AdminScope.Found found, Predicate<Entry> isAskedFor) {
    RunSummary run = found.summary();
    Optional<RunIndex> index = SealedStore.storedForm(store, run).index();
    if (index.isPresent()
        && !index.equals(SealedStore.storedForm(store, Summaries.of(found.history())).index())) {
      throw differs("Its index differs");
    }
    for (int i = 0; i < found.entries().size(); i++) {
      Entry stored = found.entries().get(i);
      Entry derived =
          found.history().links().get(i).entry().reservations(found.history().reservations(i));
      if (!SealedStore.storedReservations(store, run.tenant(), stored)
          .equals(SealedStore.storedReservations(store, run.tenant(), derived))) {
        throw differs("The reservations of entry " + stored.sequence() + " differ");
      } else if (!isAskedFor.test(stored)) {
        throw differs("The deliveries of entry " + stored.sequence() + " differ");
      }
    }
  }

  /**
   * Whether the store's subscriptions explain who is owed an entry. They can grow during a check.
   */
  private static final class AskedFor implements Predicate<Entry> {
    private final Journal journal;
    private StoredSubscriptions known = StoredSubscriptions.NONE;

    AskedFor(Store store) {
      this.journal = store.journal();
    }

    @Override
    public boolean test(Entry entry) {
      if (!known.explains(entry)) {
        known =
            known.updated(
                id ->
                    StoredRuns.restore(
                        OwnRuns.TENANT, id, journal.read(OwnRuns.TENANT, id), Compiler::restore));
      }
      return known.explains(entry);
    }
  }

  private static WritException differs(String what) {
    return new WritException(
        ErrorCode.STORE_CORRUPT, what + " from what its events say. Restore it from a backup.");
  }

  private static void verifyListed(Store store, StoredArtifact stored) throws IOException {
    try (InputStream bytes = store.artifacts().open(stored.tenant(), stored.address())) {
      bytes.transferTo(OutputStream.nullOutputStream());
    } catch (WritException e) {
      if (e.code().equals(ErrorCode.NOT_FOUND) && store instanceof EncryptedStore) {
        throw new WritException(
            ErrorCode.STORE_CORRUPT,
            "It is not under the store's current key, so it is never read. Unless a run needs it, collecting deletes it.",
            e);
      }
      throw e;
    }
  }

  static long verify(Store store, Tenant tenant, String digest) {
    try (InputStream bytes = store.artifacts().open(tenant, digest)) {
      return bytes.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.STORE_FAILED, "Could not read artifact " + digest + ": " + e, e);
    }
  }
}
