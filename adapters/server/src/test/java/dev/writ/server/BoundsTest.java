package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.spi.Store;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BoundsTest {
  private static Shop shop(Consumer<WritServer.Builder> settings) {
    return new Shop(Store.inMemory(), settings);
  }

  @Test
  void a_server_listens_on_loopback_and_does_not_start_without_a_token_or_a_port() {
    try (Shop shop = new Shop()) {
      assertThat(shop.server.uri().getHost()).isEqualTo("127.0.0.1");
      assertThatThrownBy(() -> WritServer.builder(shop.writ).port(0).start())
          .hasMessageContaining("without a token");
      Caller ana = Caller.of("ana", Role.VIEWER);
      assertThatThrownBy(() -> WritServer.builder(shop.writ).token("", ana))
          .hasMessageContaining("printable");
      assertThatThrownBy(() -> WritServer.builder(shop.writ).token("t", ana).token("t", ana))
          .hasMessageContaining("given before");
      assertThatThrownBy(
              () ->
                  WritServer.builder(shop.writ)
                      .token("t", ana)
                      .flows(Shop.PICKUP, Shop.PICKUP)
                      .start())
          .hasMessageContaining("Two flows");
      assertThatThrownBy(
              () ->
                  WritServer.builder(shop.writ)
                      .token("t", ana)
                      .port(shop.server.uri().getPort())
                      .start())
          .hasMessageContaining("Choose another port");
    }
  }

  @Test
  void the_hosts_authenticator_decides_about_other_requests_and_its_failure_lets_nobody_in() {
    Authenticator own =
        credentials -> {
          if (credentials.token().equals(Optional.of("crash"))) {
            throw new IOException("private detail");
          }
          return credentials
              .header("x-user")
              .map(
                  name ->
                      Caller.of(
                          name + "@" + credentials.address(), Tenant.of("acme"), Role.APPROVER));
        };
    try (Shop shop = shop(settings -> settings.authenticator(own))) {
      assertThat(shop.stranger.with("X-User", "kim").get("/me").ok())
          .hasToString(
              "{\"approverRoles\":[],\"name\":\"kim@127.0.0.1\",\"role\":\"approver\",\"tenant\":\"acme\"}");
      assertThat(shop.viewer.with("X-User", "kim").get("/me").text("name")).isEqualTo("vera");
      shop.stranger.get("/me").refused(401, "unauthenticated");
      assertThat(
              shop.stranger
                  .with("Authorization", "Bearer crash")
                  .get("/me")
                  .refused(500, "internal"))
          .doesNotContain("private");
    }
  }

  @Test
  void a_bad_request_is_a_problem_that_says_what_to_change() {
    try (Shop shop = shop(settings -> settings.maxBodyBytes(100))) {
      Client client = shop.operator;
      assertThat(client.get("/runs?limit=1001").refused(400, "invalid_input"))
          .contains("'limit'", "1 to 1000");
      assertThat(client.get("/runs?state=failed").refused(400, "invalid_input"))
          .contains("'state'", "status");
      assertThat(client.get("/runs?status=done").refused(400, "invalid_input"))
          .contains("succeeded");
      client.get("/runs?after=x").refused(400, "invalid_input");
      client.get("/runs?since=yesterday").refused(400, "invalid_input");
      client.get("/runs?flow=%FF").refused(400, "invalid_input");
      client.get("/runs/a%20b").refused(400, "invalid_input");
      client.get("/runs/a%2Fb").refused(400, "invalid_use");
      client.with("X-Long", "x".repeat(9000)).get("/me").refused(431, "invalid_use");
      client.get("/nothing").refused(404, "not_found");
      client.post("/runs", "{").refused(400, "invalid_json");
      client.post("/runs", "[]").refused(400, "invalid_json");
      client
          .with("Content-Type", "text/plain")
          .post("/runs", "{}")
          .refused(415, "unsupported_media_type");
      client.post("/runs", " ".repeat(101)).refused(413, "limit_exceeded");
      Client.Reply wrong = client.send("DELETE", "/api/v1/runs", "");
      wrong.refused(405, "method_not_allowed");
      assertThat(wrong.header("Allow")).isEqualTo("GET, POST");
      Client.Reply policy = client.post("/observations", "{'policy': {'denny': []}}");
      policy.refused(400, "invalid_policy");
      assertThat(policy.json().get("problems").asList()).hasSize(1);

      HttpRequest chunked =
          client.request(
              "POST",
              "/api/v1/runs",
              HttpRequest.BodyPublishers.ofInputStream(
                  () -> new ByteArrayInputStream(new byte[101])));
      assertThat(
              Client.HTTP
                  .sendAsync(chunked, HttpResponse.BodyHandlers.discarding())
                  .join()
                  .statusCode())
          .isEqualTo(413);
    }
  }

  @Test
  void a_bucket_gives_a_seconds_worth_and_fills_again() {
    AtomicLong nanos = new AtomicLong(-5);
    Rates rates = new Rates(2, nanos::get);
    assertThat(Stream.of("a", "a", "a", "b").map(rates::take))
        .containsExactly(true, true, false, true);
    nanos.addAndGet(500_000_000);
    assertThat(Stream.of("a", "a").map(rates::take)).containsExactly(true, false);
  }

  @Test
  void a_hasty_caller_is_slowed_alone_and_so_is_an_address_that_guesses() {
    try (Shop shop = shop(settings -> settings.requestsPerSecond(1))) {
      Client.Reply slowed =
          Stream.generate(() -> shop.viewer.get("/me"))
              .limit(100)
              .filter(reply -> reply.status() != 200)
              .findFirst()
              .orElseThrow();
      slowed.refused(429, "rate_limited");
      assertThat(slowed.header("Retry-After")).isEqualTo("1");
      shop.operator.get("/me").ok();
      assertThat(
              Stream.generate(() -> shop.stranger.get("/me").status())
                  .limit(100)
                  .anyMatch(status -> status == 429))
          .isTrue();
    }
  }

  @Test
  void streams_take_at_most_half_of_the_connections_and_end_when_the_server_closes() {
    try (Shop shop = shop(settings -> settings.maxConnections(3))) {
      shop.refund("r1", "A-17", 500);
      assertThat(shop.viewer.lines("/runs/r1/stream").statusCode()).isEqualTo(200);
      shop.viewer.get("/runs/r1/stream").refused(429, "rate_limited");
      shop.viewer.get("/runs/r1").ok();
      shop.server.close();
      assertThat(shop.writ.approve("r1", "ana").await().status()).isEqualTo(RunStatus.SUCCEEDED);
    }
  }

  @Test
  void one_caller_cannot_take_every_stream() {
    try (Shop shop = shop(settings -> settings.maxConnections(8))) {
      shop.refund("r1", "A-17", 500);
      assertThat(shop.viewer.lines("/runs/r1/stream").statusCode()).isEqualTo(200);

      shop.viewer.get("/runs/r1/stream").refused(429, "rate_limited");
      assertThat(shop.approver.lines("/runs/r1/stream").statusCode()).isEqualTo(200);
    }
  }

  @Test
  void a_connection_past_the_limit_waits_until_another_ends() throws IOException {
    try (Shop shop = shop(settings -> settings.maxConnections(2));
        Socket first = ask(shop);
        Socket second = ask(shop)) {
      assertThat(List.of(first.getInputStream().read(), second.getInputStream().read()))
          .containsOnly((int) 'H');
      try (Socket third = ask(shop)) {
        third.setSoTimeout(300);
        assertThatThrownBy(third.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
        first.close();
        third.setSoTimeout(0);
        assertThat(third.getInputStream().read()).isEqualTo('H');
      }
    }
  }

  private static Socket ask(Shop shop) throws IOException {
    Socket socket = new Socket("127.0.0.1", shop.server.uri().getPort());
    socket
        .getOutputStream()
        .write(
            "GET /api/v1/health HTTP/1.1\r\nHost: localhost\r\n\r\n"
                .getBytes(StandardCharsets.US_ASCII));
    return socket;
  }

  @Test
  void a_host_whose_runtime_has_closed_is_alive_and_not_ready() {
    try (Shop shop = new Shop()) {
      shop.writ.close();
      shop.stranger.get("/health").ok();
      shop.stranger.get("/ready").refused(503, "unavailable");
      shop.viewer.get("/runs").refused(503, "closed");
    }
  }
}
