package dev.writ.http;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.Certificates;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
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

  Trust and(Path pemFile) {
    try {
      Set<Certificate> all = new HashSet<>(Certificates.read(pemFile));
      all.addAll(extra);
      return new Trust(all);
    } catch (WritException e) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "Cannot trust " + pemFile + ". " + e.getMessage(), e);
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
