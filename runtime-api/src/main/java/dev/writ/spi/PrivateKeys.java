package dev.writ.spi;

import dev.writ.error.WritException;
import dev.writ.internal.Core;
import java.security.PrivateKey;

/** Reads private keys for TLS from PEM text. No message repeats any of that text. */
public final class PrivateKeys {
  private PrivateKeys() {}

  /**
   * The one RSA, EC or Ed25519 key in a text, in any form that OpenSSL writes without a password.
   * Certificates in the same text are passed over.
   *
   * @throws WritException {@code invalid_input} for any other text
   */
  public static PrivateKey parse(String pem) {
    return Core.get(Core.Keys.class).privateKey(pem);
  }
}
