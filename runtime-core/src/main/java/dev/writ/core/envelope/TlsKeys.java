package dev.writ.core.envelope;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.util.io.pem.PemObject;

/** Makes the JDK's private keys from PEM text. */
final class TlsKeys {
  private static final String ADVICE =
      "Give one RSA, EC or Ed25519 key with no password, as 'openssl pkey' writes it.";

  /** The JDK's name for each algorithm, by its object identifier. */
  private static final Map<String, String> ALGORITHMS =
      Map.of("1.2.840.113549.1.1.1", "RSA", "1.2.840.10045.2.1", "EC", "1.3.101.112", "Ed25519");

  private TlsKeys() {}

  static PrivateKey in(String pem) {
    List<PemObject> keys =
        Pem.all(pem, ADVICE).stream()
            .filter(block -> block.getType().endsWith("PRIVATE KEY"))
            .toList();
    if (keys.size() != 1) {
      throw Pem.refusal("Expected PEM text with one private key, found " + keys.size(), ADVICE);
    }
    PemObject block = keys.get(0);
    // The older forms name their cipher in headers.
    if (block.getType().startsWith("ENCRYPTED") || !block.getHeaders().isEmpty()) {
      throw Pem.refusal("The private key has a password", ADVICE);
    }
    try {
      PrivateKeyInfo key = asPkcs8(block);
      String algorithm = key.getPrivateKeyAlgorithm().getAlgorithm().getId();
      return KeyFactory.getInstance(ALGORITHMS.getOrDefault(algorithm, "unsupported"))
          .generatePrivate(new PKCS8EncodedKeySpec(key.getEncoded()));
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw Pem.refusal("The private key is damaged, or of another kind", ADVICE);
    }
  }

  private static PrivateKeyInfo asPkcs8(PemObject block) throws IOException {
    return switch (block.getType()) {
      case "RSA PRIVATE KEY" ->
          new PrivateKeyInfo(
              new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
              RSAPrivateKey.getInstance(block.getContent()));
      case "EC PRIVATE KEY" -> {
        ECPrivateKey key = ECPrivateKey.getInstance(block.getContent());
        yield new PrivateKeyInfo(
            new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, key.getParametersObject()),
            key);
      }
      default -> PrivateKeyInfo.getInstance(block.getContent());
    };
  }
}
