package dev.writ.core.envelope;

import dev.writ.internal.Digests;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.crypto.params.Ed25519PublicKeyParameters;
import org.bouncycastle.crypto.signers.Ed25519Signer;
import org.bouncycastle.crypto.util.PublicKeyFactory;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;

/** An Ed25519 public key. */
public record VerifyingKey(Ed25519PublicKeyParameters key) {
  private static final String ADVICE =
      "Get the public half of an Ed25519 key with 'openssl pkey -pubout'.";

  /** Every key in PEM text. */
  public static List<VerifyingKey> allIn(String pem) {
    String problem = "A public key is damaged, or is not an Ed25519 key";
    return Pem.blocks(pem, "PUBLIC KEY", ADVICE).stream()
        .map(der -> decode(der).orElseThrow(() -> Pem.refusal(problem, ADVICE)))
        .toList();
  }

  static Optional<VerifyingKey> decode(byte[] der) {
    try {
      return PublicKeyFactory.createKey(der) instanceof Ed25519PublicKeyParameters key
          ? Optional.of(new VerifyingKey(key))
          : Optional.empty();
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }

  /** The key as X.509 has it, which is also the content of its PEM file. */
  byte[] der() {
    try {
      return SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(key).getEncoded();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String fingerprint() {
    return Digests.ofHash(Digests.sha256().digest(der()));
  }

  boolean hasSigned(byte[] message, byte[] signature) {
    Ed25519Signer verifier = new Ed25519Signer();
    verifier.init(false, key);
    verifier.update(message, 0, message.length);
    return verifier.verifySignature(signature);
  }
}
