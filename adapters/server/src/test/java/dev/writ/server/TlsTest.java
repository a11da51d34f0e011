package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files are keytool's and OpenSSL's, and a client trusts only the root of each chain. */
class TlsTest {
  private static final String EC = "openssl ecparam -name prime256v1 -genkey";

  @TempDir Path folder;

  @Test
  void a_context_serves_https_alone() throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String store = " -keystore keys.p12 -storepass secret -alias host";
    shell(
        "'%1$s' -genkeypair -keyalg EC -dname CN=host -ext san=ip:127.0.0.1 %2$s; '%1$s' -exportcert -file root.pem %2$s"
            .formatted(keytool, store));
    char[] password = "secret".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(KeyStore.getInstance(folder.resolve("keys.p12").toFile(), password), password);
    SSLContext context = SSLContext.getInstance("TLS");
    assertThatThrownBy(() -> new Shop(Store.inMemory(), server -> server.tls(context)))
        .hasMessageContaining("init");
    context.init(keys.getKeyManagers(), null, null);

    try (Shop shop = new Shop(Store.inMemory(), server -> server.tls(context))) {
      URI uri = shop.server.uri();
      assertThat(me(trustingRoot(), uri)).contains("vera");
      assertThatThrownBy(() -> me(Client.HTTP, uri)).isInstanceOf(SSLHandshakeException.class);
      assertThatThrownBy(() -> me(Client.HTTP, URI.create("http://" + uri.getAuthority())))
          .isInstanceOf(IOException.class);
    }
  }

  @ParameterizedTest
  @Tag("interop")
  @ValueSource(
      strings = {
        "openssl genrsa 2048",
        "openssl genrsa -traditional 2048",
        EC,
        "openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384",
        "openssl genpkey -algorithm ed25519"
      })
  void each_form_of_key_serves_its_whole_chain(String makeKey) throws Exception {
    issue(makeKey);
    assertServes("chain.pem", "key.pem");
  }

  @Test
  @Tag("interop")
  void one_file_may_hold_everything_with_comments_and_windows_line_ends() throws Exception {
    issue(EC);
    shell(
        """
        openssl pkcs12 -export -in chain.pem -inkey key.pem -passout pass:p -out all.p12
        openssl pkcs12 -in all.p12 -passin pass:p -nodes | sed 's/$/\\r/' > exported.pem
        cat key.pem chain.pem > joined.pem
        """);
    assertServes("exported.pem", "exported.pem");
    assertServes("joined.pem", "joined.pem");
  }

  @Test
  @Tag("interop")
  void files_that_could_not_serve_are_refused_by_name_and_without_their_text() throws Exception {
    issue(EC);
    shell(
        """
        openssl pkey -in key.pem -aes128 -passout pass:secret -out locked.pem
        openssl ec -in key.pem -aes128 -passout pass:secret -out locked-old.pem
        openssl genrsa -out rsa.pem 2048
        head -n -3 chain.pem > cut.pem
        cat leaf.pem root.pem issuer.pem > shuffled.pem
        """);
    assertRefused("chain.pem", "locked.pem", "locked.pem: The private key has a password");
    assertRefused("chain.pem", "locked-old.pem", "locked-old.pem: The private key has a password");
    assertRefused("chain.pem", "root.key", "root.key is not that of the first certificate");
    assertRefused("chain.pem", "rsa.pem", "rsa.pem is not that of the first certificate");
    assertRefused("chain.pem", "chain.pem", "chain.pem: Expected PEM text with one private key");
    assertRefused("key.pem", "chain.pem", "key.pem: Expected whole certificates");
    assertRefused("cut.pem", "key.pem", "cut.pem: Expected whole certificates");
    assertRefused("shuffled.pem", "key.pem", "the issuer of the one before");
  }

  private void issue(String makeKey) throws Exception {
    shell(
        makeKey
            + """
             > key.pem
            new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
            $new -subj /CN=root -keyout root.key -out root.pem
            $new -subj /CN=issuer -keyout issuer.key -out issuer.pem -CA root.pem -CAkey root.key
            openssl req -x509 -key key.pem -subj /CN=host -out leaf.pem -CA issuer.pem -CAkey issuer.key -addext subjectAltName=IP:127.0.0.1
            cat leaf.pem issuer.pem > chain.pem
            """);
  }

  private Shop serving(String chain, String key) {
    return new Shop(
        Store.inMemory(), server -> server.tls(folder.resolve(chain), folder.resolve(key)));
  }

  private void assertServes(String chain, String key) throws Exception {
    try (Shop shop = serving(chain, key)) {
      assertThat(me(trustingRoot(), shop.server.uri())).contains("vera");
    }
  }

  private void assertRefused(String chain, String key, String advice) throws IOException {
    List<String> secret =
        Files.readAllLines(folder.resolve("key.pem")).stream()
            .filter(line -> line.length() == 64)
            .toList();
    assertThatThrownBy(() -> serving(chain, key))
        .isInstanceOfSatisfying(
            WritException.class,
            e -> {
              assertThat(e.code()).isEqualTo(ErrorCode.INVALID_INPUT);
              assertThat(e.getMessage()).contains(advice).doesNotContain(secret);
            });
  }

  private HttpClient trustingRoot() throws Exception {
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    try (InputStream in = Files.newInputStream(folder.resolve("root.pem"))) {
      roots.setCertificateEntry(
          "root", CertificateFactory.getInstance("X.509").generateCertificate(in));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return HttpClient.newBuilder().sslContext(context).build();
  }

  private static String me(HttpClient client, URI server) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(server.resolve("/api/v1/me"))
            .header("Authorization", "Bearer viewer-token")
            .build();
    return client.send(request, HttpResponse.BodyHandlers.ofString()).body();
  }

  private void shell(String script) throws Exception {
    Process process =
        new ProcessBuilder("sh", "-ec", script)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }
}
