package dev.writ.http;

import static dev.writ.http.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.spi.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest extends LoopbackTest {
  private static final String PASSWORD = "only-a-test";
  private static Path pem;
  private static SSLContext tls;

  @BeforeAll
  static void makeCertificate(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("server.p12");
    var keytool =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-keystore",
            file.toString(),
            "-storepass",
            PASSWORD);
    keytool
        .command()
        .addAll(
            List.of(
                "-genkeypair -alias server -keyalg EC -dname CN=api.test -ext san=dns:api.test,ip:127.0.0.1"
                    .split(" ")));
    assertThat(keytool.redirectErrorStream(true).start().waitFor()).isZero();

    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    String encoded =
        Base64.getMimeEncoder().encodeToString(store.getCertificate("server").getEncoded());
    pem =
        Files.writeString(
            folder.resolve("ca.pem"),
            "-----BEGIN CERTIFICATE-----\n" + encoded + "\n-----END CERTIFICATE-----\n");
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, PASSWORD.toCharArray());
    tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
  }

  @BeforeEach
  void serveTls() throws IOException {
    server.close();
    server = Server.secure(new HttpsConfigurator(tls));
    server.on("/", reply(200, "ok"));
    http = builder().trusting(pem).build();
  }

  @ParameterizedTest
  @ValueSource(strings = {"api.test", "127.0.0.1"})
  void a_custom_ca_is_trusted_for_the_names_that_it_signed(String host) throws Exception {
    assertThat(send(post(server.url(host, "/")))).isEqualTo("200 ok");
  }

  @Test
  void the_certificate_must_name_the_host_even_if_it_names_the_address() {
    assertThatThrownBy(() -> send(post(server.url("other.test", "/"))))
        .isInstanceOf(NotSentException.class)
        .hasMessageContainingAll("certificate was refused", "other.test");
    assertThat(server.seen).isEmpty();
  }

  @Test
  void a_derived_client_trusts_more_than_its_parent_and_is_released_with_it() throws Exception {
    http = builder().build();
    HttpRequest request = post(server.url("api.test", "/"));
    try (HttpReply reply = http.trusting(pem).send(request, Grants.LOCAL)) {
      assertThat(reply.body()).hasContent("ok");
    }
    assertThatThrownBy(() -> send(request)).isInstanceOf(NotSentException.class);
    assertThat(http.trusting(pem)).isSameAs(http.trusting(pem));
    http.release();
    assertThat(clientThreads()).isEmpty();
  }

  @Test
  void a_ca_may_be_indented_joined_to_other_files_or_in_der(@TempDir Path folder) throws Exception {
    String text = Files.readString(pem);
    String key = "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n";
    for (Path file :
        List.of(
            Files.writeString(folder.resolve("indented.pem"), text.replace("\n", " \n").indent(2)),
            Files.writeString(folder.resolve("joined.pem"), "\uFEFF" + key + "\uFEFF" + text),
            Files.write(folder.resolve("ca.cer"), Certificates.read(pem).get(0).getEncoded()))) {
      http.release();
      http = builder().trusting(file).build();

      assertThat(send(post(server.url("api.test", "/")))).isEqualTo("200 ok");
    }
  }

  @Test
  void a_file_with_no_certificate_is_refused_at_once(@TempDir Path folder) throws IOException {
    Path empty = Files.createFile(folder.resolve("empty.pem"));
    assertThatThrownBy(() -> http.trusting(empty))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("empty.pem");
  }

  @Test
  void a_pooled_connection_is_no_way_round_a_stricter_policy() throws Exception {
    HttpRequest request = get(server.url("api.test", "/"));
    assertThat(send(request)).isEqualTo("200 ok");
    assertThatThrownBy(() -> send(request, Grants.of("hosts: [api.test]")))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("resolves to 127.0.0.1");
    assertThat(server.seen).hasSize(1);
  }

  @Test
  void a_handshake_that_stalls_is_known_not_to_be_sent() throws Exception {
    http = builder().idleTimeout(Duration.ofMillis(200)).build();
    try (var silent = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> send(post(URI.create("https://api.test:" + silent.getLocalPort()))))
          .isInstanceOf(NotSentException.class)
          .hasMessageContaining("timed out");
    }
  }

  @Test
  void a_reply_lost_after_the_handshake_may_have_been_sent() {
    assertThatThrownBy(() -> send(post(server.on("/lost", Server.HANG_UP))))
        .isExactlyInstanceOf(IOException.class);
    assertThat(server.seen).hasSize(1);
  }

  @Test
  void a_tunnel_verifies_the_server_and_keeps_the_password_of_the_proxy_from_it() throws Exception {
    Authority authority = Grants.of("{hosts: ['*.test'], proxy: true}");
    try (Tunnel proxy = new Tunnel(200, server.port())) {
      http = through(proxy);
      assertThat(send(post(server.url("api.test", "/")).header("X-Key", "k"), authority))
          .isEqualTo("200 ok");
      assertThatThrownBy(() -> send(post(server.url("other.test", "/")), authority))
          .isInstanceOf(NotSentException.class);
      assertThatThrownBy(() -> send(post(server.on("/lost", Server.HANG_UP)), authority))
          .isExactlyInstanceOf(IOException.class);

      assertThat(proxy.lines)
          .contains(
              "CONNECT api.test:" + server.port() + " HTTP/1.1",
              "Proxy-Authorization: Basic bWU6cHc=")
          .noneMatch(line -> line.startsWith("X-Key"));
      assertThat(server.seen)
          .hasSize(2)
          .allMatch(seen -> seen.header("Proxy-Authorization") == null);
      assertThat(lookUps).containsOnly("proxy.test");
    }
  }

  @Test
  void a_refused_tunnel_is_known_not_to_be_sent() throws Exception {
    try (Tunnel proxy = new Tunnel(407, server.port())) {
      http = through(proxy);
      assertThatThrownBy(() -> send(post(server.url("api.test", "/")), Grants.local("proxy: true")))
          .isInstanceOf(NotSentException.class)
          .hasMessageContaining("the proxy answered 407");
    }
  }

  private Http through(Tunnel proxy) {
    return builder()
        .trusting(pem)
        .environment(Map.of("HTTPS_PROXY", "http://me:pw@proxy.test:" + proxy.port()))
        .build();
  }
}
