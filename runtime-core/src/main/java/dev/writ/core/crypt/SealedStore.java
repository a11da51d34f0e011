package dev.writ.core.crypt;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.admin.EncryptedStore;
import dev.writ.admin.Sealer;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Entry;
import dev.writ.spi.Inbox;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Nodes;
import dev.writ.spi.Reservation;
import dev.writ.spi.Store;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;

/** An encrypted store as its key shows it. It looks like a store that needs none. */
public final class SealedStore implements EncryptedStore {
  private final Store raw;
  private final Keys keys;

  private SealedStore(Store raw, Keys keys) {
    this.raw = raw;
    this.keys = keys;
  }

  public static EncryptedStore open(Store store, byte[] key) {
    Store raw = raw(store);
    return new SealedStore(raw, unlock(keyringOf(raw), key));
  }

  /** The store that holds the bytes, encrypted or not. */
  public static Store raw(Store store) {
    return store instanceof SealedStore sealed ? sealed.raw : store;
  }

  /**
   * The summary as the store would keep it now, so that a stored one can be compared with another.
   */
  public static RunSummary storedForm(Store store, RunSummary run) {
    return store.journal() instanceof SealedJournal sealed ? sealed.seal(run) : run;
  }

  /** The entry's reservations as the store would keep them now. */
  public static List<Reservation> storedReservations(Store store, Tenant tenant, Entry entry) {
    return (store.journal() instanceof SealedJournal sealed
            ? sealed.withHmacs(tenant, entry)
            : entry)
        .reservations();
  }

  /** Refuses a store that is encrypted, unless it was opened with its key. */
  public static Store readable(Store store) {
    if (store.journal().keyring().isPresent()) {
      throw wrongKey(
          "The store is encrypted, and was opened without its key. Open it with Encryption.open.");
    }
    return store;
  }

  static Keyring keyringOf(Store raw) {
    String advice =
        "Encrypt it, with Encryption.enable or 'writ encrypt'. If it was before, it has been tampered with.";
    return raw.journal()
        .keyring()
        .orElseThrow(() -> wrongKey("A key was given, but the store is not encrypted. " + advice));
  }

  static Keys unlock(Keyring keyring, byte[] key) {
    String advice = "Use the one that it was last encrypted or rotated with.";
    return Keys.unlock(keyring, key)
        .orElseThrow(() -> wrongKey("That is not the store's key. " + advice));
  }

  private static WritException wrongKey(String message) {
    return new WritException(ErrorCode.STORE_KEY, message);
  }

  @Override
  public Journal journal() {
    return new SealedJournal(raw.journal(), keys);
  }

  @Override
  public ArtifactStore artifacts() {
    return new SealedArtifacts(raw, keys);
  }

  @Override
  public Sealer sealer() {
    return keys;
  }

  @Override
  public Optional<Nodes> nodes() {
    return raw.nodes();
  }

  @Override
  public Optional<Inbox> inbox() {
    return raw.inbox().map(inbox -> new SealedInbox(inbox, new SealedJournal(raw.journal(), keys)));
  }

  @Override
  public Store joining(Connection connection) {
    return new SealedStore(raw.joining(connection), keys);
  }

  /** Refuses work that would lose what hosts have committed and no runtime has taken yet. */
  public static void requireEmptyInbox(Store store) {
    if (!store.inbox().map(Inbox::isEmpty).orElse(true)) {
      throw misuse(
          "The store's inbox holds requests that no runtime has taken yet. Start a node until it has, and try again.");
    }
  }

  @Override
  public boolean isExclusive() {
    return raw.isExclusive();
  }

  @Override
  public long generation() {
    return raw.generation();
  }

  @Override
  public void close() {
    raw.close();
  }
}
