package dev.writ.server.internal;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.Certificates;
import dev.writ.spi.PrivateKeys;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Makes a server's TLS context from PEM files. */
public final class Tls {
  private static final int MAX_BYTES = 1 << 20;

  private Tls() {}

  /** Checks that the files are whole and belong together. */
  public static SSLContext from(Path chainFile, Path keyFile) {
    Certificate[] chain = Certificates.read(chainFile).toArray(Certificate[]::new);
    PrivateKey key = key(keyFile);
    try {
      if (!belongsTo(key, chain[0])) {
        throw new WritException(
            ErrorCode.INVALID_INPUT,
            "The key in "
                + keyFile
                + " is not that of the first certificate in "
                + chainFile
                + ". Give the key that it was issued for, and put the server's certificate first.");
      }
      char[] password = {}; // The store is only ever in memory.
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("server", key, password, chain);
      var managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      managers.init(store, password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(managers.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Cannot serve "
              + chainFile
              + " ("
              + e.getMessage()
              + "). After the server's certificate, each must be the issuer of the one before.",
          e);
    }
  }

  private static PrivateKey key(Path file) {
    String text = TextFile.read(file, MAX_BYTES, ErrorCode.INVALID_INPUT);
    try {
      return PrivateKeys.parse(text);
    } catch (WritException e) {
      throw new WritException(e.code(), file + ": " + e.getMessage(), e);
    }
  }

  /** With another's key the server would start, and every handshake would fail. */
  private static boolean belongsTo(PrivateKey key, Certificate certificate)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    signature.update((byte) 0);
    byte[] signed = signature.sign();
    try {
      signature.initVerify(certificate.getPublicKey());
      signature.update((byte) 0);
      return signature.verify(signed);
    } catch (InvalidKeyException | SignatureException ofAnotherKind) {
      return false;
    }
  }
}
