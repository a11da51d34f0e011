package dev.writ.core.crypt;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.admin.Damage;
import dev.writ.core.store.DamageCatcher;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Encrypts a store or changes its key; encrypting is the change from generation 0.
 *
 * <p>First the keyring gets a new generation, which fences every other writer. Then each run and
 * artifact moves to it, on its own and atomically. Only after compaction are the earlier
 * generations retired. So wherever a kill falls, everything can be read, and the same steps finish
 * the work.
 */
public final class Rekeying {

  private final Store raw;
  private final Keys keys;
  private final List<Damage> damage = new ArrayList<>();

  private Rekeying(Store raw, Keys keys) {
    this.raw = raw;
    this.keys = keys;
  }

  public static void encrypt(Store raw, byte[] key) {
    if (raw.journal().keyring().isEmpty()) {
      SealedStore.requireEmptyInbox(raw);
      raw.journal().setKeyring(Optional.empty(), Keys.NONE.withNewGeneration().lock(key));
    }
    finish(raw, key);
  }

  public static void rotate(Store raw, byte[] current, byte[] next) {
    if (MessageDigest.isEqual(current, next)) {
      throw misuse("The next key is the current one. Make a new key.");
    }
    Keyring keyring = SealedStore.keyringOf(raw);
    if (Keys.unlock(keyring, next).isEmpty()) {
      SealedStore.requireEmptyInbox(raw);
      raw.journal()
          .setKeyring(
              Optional.of(keyring),
              SealedStore.unlock(keyring, current).withNewGeneration().lock(next));
    }
    finish(raw, next);
  }

  private static void finish(Store raw, byte[] key) {
    Keyring keyring = SealedStore.keyringOf(raw);
    Keys keys = SealedStore.unlock(keyring, key);
    if (keys.oldest() < keys.current()) {
      new Rekeying(raw, keys).moveEverything();
      SealedStore.requireEmptyInbox(raw);
      raw.journal().setKeyring(Optional.of(keyring), keys.withOthersRetired().lock(key));
    }
  }

  private void moveEverything() {
    raw.journal()
        .scan(
            (run, entries) ->
                DamageCatcher.attempt(damage::add, run, () -> move(run, entries.get())));
    raw.artifacts()
        .forEach(stored -> DamageCatcher.attempt(damage::add, stored, () -> move(stored)));
    raw.artifacts().sweep(Instant.now());
    raw.journal().compact();
    DamageCatcher.refuseIfAny(
        damage,
        "All is under the new key but %s that could not be read. The store works with that key. Mend these, and try again:");
  }

  private void move(RunSummary run, List<Entry> scanned) {
    Journal journal = new SealedJournal(raw.journal(), keys);
    if (run.index().stream()
        .flatMap(index -> index.context().stream())
        .anyMatch(value -> !value.startsWith(keys.mark()))) {
      // If the run has grown since the scan, its writer had the new key.
      journal.reindex(Map.of(run, (long) scanned.size()));
    }
    if (scanned.stream().allMatch(entry -> entry.body().startsWith(keys.mark()))) {
      return;
    }
    while (true) {
      try {
        journal.rewrite(run.tenant(), run.id(), journal.read(run.tenant(), run.id()));
        return;
      } catch (WritException e) {
        // A runtime that has the new key may be at work already.
        if (!e.code().equals(ErrorCode.STORE_CONFLICT)) {
          throw e;
        }
      }
    }
  }

  private void move(StoredArtifact stored) throws IOException {
    SealedArtifacts artifacts = new SealedArtifacts(raw, keys);
    SealedArtifacts.Name name =
        artifacts.identify(stored).orElseThrow(() -> Keys.forged("Its address"));
    if (name.generation() == keys.current()) {
      return;
    }
    // A kill may have left both copies, and so may mending a damaged one.
    if (!isSound(artifacts, stored.tenant(), name.digest())) {
      try (InputStream old = artifacts.open(name.generation(), stored.tenant(), name.digest())) {
        artifacts.put(stored.tenant(), old);
      }
    }
    if (!raw.artifacts().delete(stored)) {
      throw new WritException(
          ErrorCode.STORE_CONFLICT,
          "Another process is storing artifacts without the new key. Stop it, and try again.");
    }
  }

  private boolean isSound(SealedArtifacts artifacts, Tenant tenant, String digest) {
    try (InputStream moved = artifacts.open(keys.current(), tenant, digest)) {
      moved.transferTo(OutputStream.nullOutputStream());
      return true;
    } catch (IOException | WritException e) {
      return false;
    }
  }
}
