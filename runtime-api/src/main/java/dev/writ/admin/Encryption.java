package dev.writ.admin;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.AdminProvider;
import dev.writ.internal.Core;
import dev.writ.spi.Store;

/**
 * Encrypts the events and artifacts of any store with AES-256-GCM. Tenants, run ids, flow names,
 * step paths, statuses, event types, times and sizes stay visible.
 *
 * <p>Stop the store's runtimes before {@link #enable} or {@link #rotate}. One that is left running
 * has its writes refused from then on.
 *
 * <p>Hash chains and digests are over the plaintext, so encrypting does not change them. The format
 * is this:
 *
 * <ul>
 *   <li>The store's key encrypts a keyring, which holds one random data key for each generation. A
 *       tenant's keys are derived from the data key with HMAC-SHA-256.
 *   <li>Every sealed value begins with a version, a generation and 24 random bytes, from which its
 *       own key is derived.
 *   <li>An event is bound to its tenant, run, sequence, time, type and step, and a record of
 *       long-term memory to its tenant, namespace and offset.
 *   <li>An artifact is sealed in numbered chunks of 64 KiB, and the last is bound to its address.
 *       <b>Trust a stream only once it has ended.</b>
 *   <li>That address is the artifact's SHA-256 under AES key wrap (RFC 3394), so it confirms no
 *       guess at the content and differs between tenants.
 *   <li>The fingerprint of a context value or of a reservation's key is stored as an HMAC-SHA-256.
 *       Each generation's is the HMAC of the one before, so a rotation needs no events to change
 *       it.
 *   <li>Retired data keys stay in the keyring. Events and artifacts under them, or in the clear,
 *       are refused.
 * </ul>
 */
public final class Encryption {
  private Encryption() {}

  /** Whether the store needs a key. */
  public static boolean isOn(Store store) {
    return store.journal().keyring().isPresent();
  }

  /**
   * Encrypts a store, new or not, and compacts it so that no plaintext stays behind. If this is cut
   * short, the store opens with the key, and calling this again finishes the work.
   *
   * @throws WritException {@code store_key} if the key is unusable, or the store has another;
   *     {@code store_corrupt}, once all else is encrypted, if something could not be read
   */
  public static Inventory enable(Store store, StoreKey key) {
    return Core.get(AdminProvider.class).encrypt(store, key.resolve());
  }

  /**
   * Encrypts everything anew, under data keys that only the next key opens. If this is cut short,
   * call it again with the same two keys.
   *
   * @throws WritException as {@link #enable} does
   */
  public static Inventory rotate(Store store, StoreKey current, StoreKey next) {
    return Core.get(AdminProvider.class).rotate(store, current.resolve(), next.resolve());
  }

  /** Counts what is under which key. It needs no key, and so authenticates nothing. */
  public static Inventory inventory(Store store) {
    return Core.get(AdminProvider.class).inventory(store);
  }

  /**
   * The store as its key shows it. The result owns the given store, which is closed if this fails.
   *
   * @throws WritException {@code store_key} if the key is missing or wrong, or the store is not
   *     encrypted
   */
  public static EncryptedStore open(Store store, StoreKey key) {
    try {
      return Core.get(AdminProvider.class).open(store, key.resolve());
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  /**
   * The same store, for a caller that has no key.
   *
   * @throws WritException {@code store_key} if it is encrypted; it is then closed
   */
  public static Store withoutKey(Store store) {
    if (isOn(store)) {
      store.close();
      throw new WritException(
          ErrorCode.STORE_KEY,
          "The store is encrypted, and no key was given. Set WRIT_KEY, or use Encryption.open.");
    }
    return store;
  }
}
