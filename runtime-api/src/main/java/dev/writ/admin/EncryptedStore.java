package dev.writ.admin;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.spi.Store;

/** A store that encrypts whatever is written to it, and authenticates whatever is read. */
@ImplementedByWrit
public interface EncryptedStore extends Store {
  /** Its keys, for data that is kept beside it, such as long-term memory. */
  Sealer sealer();
}
