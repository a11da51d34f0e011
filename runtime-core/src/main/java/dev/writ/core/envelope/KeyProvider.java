package dev.writ.core.envelope;

import dev.writ.internal.Core;
import java.security.PrivateKey;
import java.util.List;
import java.util.function.BiPredicate;

/** Lets adapters sign and verify with the same keys as envelopes, and read keys for TLS. */
public final class KeyProvider implements Core.Keys {
  @Override
  public byte[] sign(String privateKey, byte[] message) {
    return SigningKey.in(privateKey).sign(message);
  }

  @Override
  public BiPredicate<byte[], byte[]> verifier(String publicKeys) {
    List<VerifyingKey> keys = VerifyingKey.allIn(publicKeys);
    return (message, signature) -> keys.stream().anyMatch(key -> key.hasSigned(message, signature));
  }

  @Override
  public PrivateKey privateKey(String pem) {
    return TlsKeys.in(pem);
  }
}
