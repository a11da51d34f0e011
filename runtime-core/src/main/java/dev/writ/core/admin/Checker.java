package dev.writ.core.admin;

import dev.writ.admin.Checkup;
import dev.writ.admin.Damage;
import dev.writ.admin.EncryptedStore;
import dev.writ.core.store.Findings;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** Reads everything, and goes on past whatever is damaged. */
final class Checker {
  private Checker() {}

  private record CheckupValue(long runs, long artifacts, List<Damage> damage) implements Checkup {}

  static Checkup check(Holdings holdings) {
    Store store = holdings.readable();
    AtomicLong sound = new AtomicLong();
    Map<List<Object>, RunSummary> needed = new LinkedHashMap<>();
    List<Damage> damage =
        new ArrayList<>(
            holdings
                .scan(
                    run -> true,
                    found -> {
                      sound.incrementAndGet();
                      found
                          .history()
                          .state()
                          .artifacts()
                          .forEach(
                              artifact ->
                                  needed.put(
                                      List.of(found.summary().tenant(), artifact.digest()),
                                      found.summary()));
                    })
                .values());
    long runs = sound.get() + damage.size();
    // Listed after the scan, so that it has whatever those runs had stored.
    List<StoredArtifact> artifacts = holdings.artifacts();
    for (StoredArtifact stored : artifacts) {
      needed.remove(List.of(stored.tenant(), stored.address()));
      Findings.attempt(damage::add, stored, () -> verifyListed(store, stored));
    }
    needed.forEach(
        (key, run) ->
            damage.add(
                Damage.of(
                    run.tenant(),
                    "artifact " + key.get(1),
                    new Failure(
                        ErrorCode.NOT_FOUND,
                        "Run "
                            + run.id()
                            + " stored it, and it is missing. Import it again, or restore it from a backup."))));
    return new CheckupValue(runs, artifacts.size(), List.copyOf(damage));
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
