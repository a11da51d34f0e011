package dev.writ.core.admin;

import dev.writ.admin.Admin;
import dev.writ.admin.EncryptedStore;
import dev.writ.admin.Encryption;
import dev.writ.admin.Inventory;
import dev.writ.core.crypt.InventoryValue;
import dev.writ.core.crypt.Rekeying;
import dev.writ.core.crypt.SealedStore;
import dev.writ.internal.AdminProvider;
import dev.writ.spi.Store;
import java.util.Optional;

/** Implements {@link Admin#of} and {@link Encryption}. */
public final class Admins implements AdminProvider {
  /** For the service loader. */
  public Admins() {}

  @Override
  public Admin admin(Store store) {
    return new AdminValue(new AdminScope(store, Optional.empty()));
  }

  @Override
  public Inventory encrypt(Store store, byte[] key) {
    Rekeying.encrypt(SealedStore.raw(store), key);
    return inventory(store);
  }

  @Override
  public Inventory rotate(Store store, byte[] current, byte[] next) {
    Rekeying.rotate(SealedStore.raw(store), current, next);
    return inventory(store);
  }

  @Override
  public Inventory inventory(Store store) {
    return InventoryValue.of(SealedStore.raw(store));
  }

  @Override
  public EncryptedStore open(Store store, byte[] key) {
    return SealedStore.open(store, key);
  }
}
