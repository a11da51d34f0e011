package dev.writ.internal;

import dev.writ.admin.Admin;
import dev.writ.admin.EncryptedStore;
import dev.writ.admin.Encryption;
import dev.writ.admin.Inventory;
import dev.writ.spi.Store;

/** Behind {@link Admin} and {@link Encryption}. */
public interface AdminProvider {
  Admin admin(Store store);

  Inventory encrypt(Store store, byte[] key);

  Inventory rotate(Store store, byte[] current, byte[] next);

  Inventory inventory(Store store);

  EncryptedStore open(Store store, byte[] key);
}
