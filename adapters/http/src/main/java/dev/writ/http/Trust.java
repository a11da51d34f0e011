package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.TextFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The certificate authorities that a client trusts.
 *
 * @param extra those beyond the JVM's own
 */
record Trust(Set<Certificate> extra) {
  static final Trust JVM = new Trust(Set.of());
  private static final int MAX_BYTES = 1 << 24;

  Trust and(Path pemFile) {
    try {
      String text = TextFile.read(pemFile, MAX_BYTES, ErrorCode.INVALID_INPUT);
      InputStream pem = new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
      Set<Certificate> all =
          new HashSet<>(CertificateFactory.getInstance("X.509").generateCertificates(pem));
      if (all.isEmpty()) {
        throw new CertificateException("No certificate found");
      }
      all.addAll(extra);
      return new Trust(all);
    } catch (WritException | CertificateException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Cannot trust "
              + pemFile
              + ": expected a readable file of certificates in PEM form. "
              + e.getMessage(),
          e);
    }
  }

  /** Made anew, since the JVM's default context may hold a client key or trust everyone. */
  SSLContext context() throws GeneralSecurityException, IOException {
    TrustManager[] managers = managers(null);
    if (!extra.isEmpty()) {
      Set<Certificate> all = new HashSet<>(extra);
      for (TrustManager manager : managers) {
        if (manager instanceof X509TrustManager x509) {
          all.addAll(List.of(x509.getAcceptedIssuers()));
        }
      }
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate : all) {
        store.setCertificateEntry("ca-" + store.size(), certificate);
      }
      managers = managers(store);
    }
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, managers, null);
    return context;
  }

  private static TrustManager[] managers(@Nullable KeyStore store) throws GeneralSecurityException {
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }
}
