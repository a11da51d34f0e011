package dev.writ.http;

import static dev.writ.http.Server.redirect;
import static dev.writ.http.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.policy.Authority;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedirectTest extends LoopbackTest {
  private static final Authority FOLLOWING = Grants.local("redirects: true");

  @Test
  void without_the_grant_a_redirect_is_the_reply() throws Exception {
    assertThat(send(get(server.on("/a", redirect(302, "/b"))))).isEqualTo("302");
    assertThat(server.requests()).containsExactly("GET /a");
  }

  @Test
  void a_request_can_decline_redirects_that_are_granted() throws Exception {
    HttpRequest request = get(server.on("/a", redirect(302, "/b"))).withoutRedirects();
    assertThat(send(request, FOLLOWING)).isEqualTo("302");
    assertThat(server.requests()).containsExactly("GET /a");
  }

  @Test
  void headers_stay_with_their_origin_and_do_not_come_back() throws Exception {
    URI start = server.on("/a", redirect(301, "b"));
    server.on("/b", redirect(307, server.url("other.test", "/c")));
    server.on("/c", redirect(308, server.on("/d", reply(200, "here"))));

    assertThat(send(get(start).header("X-Key", "k"), FOLLOWING)).isEqualTo("200 here");
    assertThat(server.seen)
        .extracting(seen -> seen.header("X-Key"))
        .containsExactly("k", "k", null, null);
    assertThat(lookUps).containsExactly("api.test", "api.test", "other.test", "api.test");
  }

  @ParameterizedTest
  @CsvSource({"POST, 301", "POST, 302", "POST, 303", "PUT, 303"})
  void a_write_is_followed_by_a_read_with_no_body(String method, int status) throws Exception {
    server.on("/receipt", reply(200, "paid"));
    var write = HttpRequest.of(method, server.on("/pay", redirect(status, "/receipt")));
    assertThat(send(write.body("text/plain", new byte[] {'x'}), FOLLOWING)).isEqualTo("200 paid");
    assertThat(server.seen)
        .extracting(Server.Seen::method, Server.Seen::body)
        .containsExactly(tuple(method, "x"), tuple("GET", ""));
  }

  @ParameterizedTest
  @CsvSource({"POST, 307", "POST, 308", "PUT, 301", "DELETE, 302"})
  void a_redirect_that_would_repeat_a_write_is_the_reply(String method, int status)
      throws Exception {
    URI url = server.on("/pay", redirect(status, "/elsewhere"));
    assertThat(send(HttpRequest.of(method, url), FOLLOWING)).isEqualTo(String.valueOf(status));
    assertThat(server.seen).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "http://localhost:%d/, policy.hosts",
    "ftp://api.test:%d/, https://",
    "http://gone.test:%d/, Cannot resolve"
  })
  void a_failed_hop_never_claims_that_nothing_was_sent(String location, String reason) {
    http =
        builder()
            .resolver(
                host ->
                    host.equals("api.test") ? List.of(InetAddress.getLoopbackAddress()) : List.of())
            .build();
    URI url = server.on("/pay", redirect(303, location.formatted(server.port())));
    assertThatThrownBy(() -> send(post(url), FOLLOWING))
        .isInstanceOf(IOException.class)
        .isNotInstanceOf(NotSentException.class)
        .hasMessageContainingAll("was sent", reason);
    assertThat(server.seen).hasSize(1);
  }

  @Test
  void a_loop_ends() {
    assertThatThrownBy(() -> send(get(server.on("/", redirect(302, "/"))), FOLLOWING))
        .hasMessageContaining("more than 10 times");
    assertThat(server.seen).hasSize(11);
  }
}
