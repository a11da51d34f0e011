package dev.writ.core.envelope;

import java.io.IOException;
import java.util.List;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.signers.Ed25519Signer;
import org.bouncycastle.crypto.util.PrivateKeyFactory;

/** An Ed25519 private key. */
public final class SigningKey {
  private static final String ADVICE =
      "Make a key with 'openssl genpkey -algorithm ed25519', or decrypt one with 'openssl pkey'.";

  private final Ed25519PrivateKeyParameters key;

  private SigningKey(Ed25519PrivateKeyParameters key) {
    this.key = key;
  }

  /** The one key in PEM text, in PKCS #8 form. */
  public static SigningKey in(String pem) {
    List<byte[]> blocks = Pem.blocks(pem, "PRIVATE KEY", ADVICE);
    if (blocks.size() > 1) {
      throw Pem.refusal("The text has " + blocks.size() + " private keys", "Sign with one.");
    }
    AsymmetricKeyParameter key;
    try {
      key = PrivateKeyFactory.createKey(blocks.get(0));
    } catch (IOException | RuntimeException e) {
      throw Pem.refusal("The private key is damaged", ADVICE);
    }
    if (key instanceof Ed25519PrivateKeyParameters ed25519) {
      return new SigningKey(ed25519);
    }
    throw Pem.refusal("The private key is not an Ed25519 key", ADVICE);
  }

  VerifyingKey publicKey() {
    return new VerifyingKey(key.generatePublicKey());
  }

  byte[] sign(byte[] message) {
    Ed25519Signer signer = new Ed25519Signer();
    signer.init(true, key);
    signer.update(message, 0, message.length);
    return signer.generateSignature();
  }
}
