package dev.writ.admin;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;

/** Encrypts small values with a store's keys, as they were when it was opened. Thread-safe. */
@ImplementedByWrit
public interface Sealer {
  /**
   * Encrypts a value.
   *
   * @param place its tenant and where it belongs, in full: it opens for no other place
   */
  byte[] seal(String place, byte[] value);

  /**
   * Decrypts a value, even one that was sealed before a rotation.
   *
   * @throws WritException {@code store_corrupt} if it was changed or moved, or is another store's
   */
  byte[] open(String place, byte[] sealed);

  /**
   * A name for a text, as 64 hexadecimal digits. Unlike a hash, it confirms no guess at the text
   * without the key. A rotation changes it.
   */
  String nameOf(String text);
}
