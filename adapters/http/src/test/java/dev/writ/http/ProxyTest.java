package dev.writ.http;

import static dev.writ.http.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.policy.Authority;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plain HTTP, for which any server can play the proxy. {@link TlsTest} covers tunnels. */
class ProxyTest extends LoopbackTest {
  private static final Authority PROXIED = Grants.local("proxy: true");

  @Test
  void one_client_uses_the_proxy_only_for_runs_that_are_granted_it() throws Exception {
    URI url = server.on("/a", reply(200, "direct"));
    try (Server proxy = Server.plain()) {
      proxy.on("/a", reply(200, "proxied"));
      http =
          builder()
              .environment(Map.of("http_proxy", "http://me:p%40ss@proxy.test:" + proxy.port()))
              .build();

      assertThat(send(get(url), PROXIED)).isEqualTo("200 proxied");
      assertThat(send(get(url))).isEqualTo("200 direct");
      assertThat(lookUps).containsExactly("proxy.test", "api.test");
      assertThat(proxy.requests()).containsExactly("GET " + url);
      assertThat(proxy.seen.get(0).header("Proxy-Authorization")).isEqualTo("Basic bWU6cEBzcw==");
      assertThat(server.seen.get(0).header("Proxy-Authorization")).isNull();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*              | api.test  | true",
        "a.test, .test  | api.test  | true",
        "API.test       | api.test  | true",
        "127.0.0.0/8    | 127.0.0.1 | true",
        "pi.test        | api.test  | false",
        "api.test:1     | api.test  | false",
        "10.0.0.0/8     | 127.0.0.1 | false"
      })
  void no_proxy_exempts_hosts(String noProxy, String host, boolean exempt) {
    http =
        builder()
            .environment(Map.of("HTTPS_PROXY", "proxy.test:3128", "NO_PROXY", noProxy))
            .build();
    http.preflight(URI.create("https://" + host), PROXIED);
    assertThat(lookUps.contains("proxy.test")).isEqualTo(!exempt);
  }

  @Test
  void a_proxy_widens_no_grant() {
    http = builder().environment(Map.of("HTTPS_PROXY", "proxy.test:3128")).build();
    Authority authority = Grants.of("{hosts: [127.0.0.1], proxy: true}");
    assertThatThrownBy(() -> http.preflight(URI.create("https://api.test"), authority))
        .hasMessageContaining("policy.hosts");
    assertThatThrownBy(() -> http.preflight(URI.create("https://127.1"), authority))
        .hasMessageContaining("policy.privateNetwork");
  }

  @Test
  void a_bad_setting_sends_nothing_and_is_not_echoed() {
    http = builder().environment(Map.of("HTTP_PROXY", "socks5://me:hunter2@proxy.test")).build();
    assertThatThrownBy(() -> send(get(server.url("api.test", "/")), PROXIED))
        .isInstanceOf(NotSentException.class)
        .hasMessageContaining("HTTP_PROXY")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
    assertThat(server.seen).isEmpty();
  }
}
