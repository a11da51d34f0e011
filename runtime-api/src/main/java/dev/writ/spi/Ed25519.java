package dev.writ.spi;

import dev.writ.error.WritException;
import dev.writ.internal.Core;
import java.util.function.BiPredicate;

/**
 * Signatures with keys in PEM text, which are read as for an envelope. No message repeats any of
 * that text.
 */
public final class Ed25519 {
  private Ed25519() {}

  /**
   * The signature of a message.
   *
   * @param privateKey one key, as {@code openssl genpkey -algorithm ed25519} writes it
   * @throws WritException {@code invalid_input} for any other text
   */
  public static byte[] sign(String privateKey, byte[] message) {
    return Core.get(Core.Keys.class).sign(privateKey, message);
  }

  /**
   * A test of a message and a signature, in that order, which passes if one of the keys made it.
   *
   * @param publicKeys one or more keys, as {@code openssl pkey -pubout} writes them
   * @throws WritException {@code invalid_input} if there is no key, or a bad one
   */
  public static BiPredicate<byte[], byte[]> verifier(String publicKeys) {
    return Core.get(Core.Keys.class).verifier(publicKeys);
  }
}
