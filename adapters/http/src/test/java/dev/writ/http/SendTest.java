package dev.writ.http;

import static dev.writ.http.Server.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SendTest extends LoopbackTest {
  @Test
  void a_request_goes_to_the_checked_address_after_one_look_up() throws Exception {
    URI url = server.on("/pay", reply(201, "done", "X-Id", "1", "X-Id", "2"));
    try (HttpReply reply =
        http.send(post(url).header("X-Key", "a").header("x-key", "b"), Grants.LOCAL)) {
      assertThat(reply.status()).isEqualTo(201);
      assertThat(reply.header("X-ID")).contains("1, 2");
      assertThat(reply.body()).hasContent("done");
      assertThat(reply.address()).isEqualTo("127.0.0.1");
    }
    assertThat(lookUps).containsExactly("api.test");
    Server.Seen seen = server.seen.get(0);
    assertThat(seen.body()).isEqualTo("pay");
    assertThat(seen.header("Host")).isEqualTo("api.test:" + server.port());
    assertThat(seen.header("Content-Type")).isEqualTo("text/plain");
    assertThat(seen.headers().get("X-Key")).containsExactly("b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"/a//b%2Fc;v=1?q=%FF&&=+", "/%25/%00?"})
  void an_unusual_url_is_sent_as_it_was_checked(String resource) throws Exception {
    assertThat(send(get(server.url("my_service.test", resource)))).isEqualTo("404");
    assertThat(server.requests()).containsExactly("GET " + resource);
  }

  @Test
  void a_denied_host_is_not_even_looked_up() {
    assertThatThrownBy(
            () -> send(get(server.url("api.test", "/")), Grants.of("hosts: [other.test]")))
        .isInstanceOf(WritException.class);
    assertThat(lookUps).isEmpty();
    assertThat(server.seen).isEmpty();
  }

  @Test
  void a_connection_is_reused_only_for_the_same_checked_addresses() throws Exception {
    List<InetAddress> addresses = new ArrayList<>(List.of(InetAddress.getLoopbackAddress()));
    http = builder().resolver(host -> addresses).build();
    URI url = server.on("/", reply(200, "ok"));
    // A connection returns to the pool just after its body ends, so one request may miss it.
    for (int i = 0; i < 10; i++) {
      send(get(url));
    }
    List<Integer> pooled = server.seen.stream().map(Server.Seen::clientPort).distinct().toList();
    addresses.add(InetAddress.getByName("::1"));
    send(get(url));

    assertThat(pooled).hasSizeLessThan(10).doesNotContain(server.seen.get(10).clientPort());
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 407, 429, 503})
  void a_refusal_is_just_a_reply_and_sets_no_cookie(int status) throws Exception {
    URI url = server.on("/", reply(status, "no", "Set-Cookie", "id=1", "Retry-After", "0"));
    assertThat(send(get(url))).isEqualTo(status + " no");
    send(get(url));
    assertThat(server.seen).hasSize(2).allMatch(seen -> seen.header("Cookie") == null);
  }

  @Test
  void a_failed_look_up_or_connection_is_known_not_to_be_sent() throws Exception {
    try (Socket notListening = new Socket()) {
      notListening.bind(Server.ANY_PORT);
      URI url = URI.create("http://api.test:" + notListening.getLocalPort());
      assertThatThrownBy(() -> send(post(url)))
          .isInstanceOf(NotSentException.class)
          .hasMessageContaining("was not sent");

      Http lost =
          builder()
              .resolver(
                  host -> {
                    throw new UnknownHostException(host);
                  })
              .build();
      assertThatThrownBy(() -> lost.send(post(url), Grants.LOCAL))
          .isInstanceOf(NotSentException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST"})
  void a_lost_reply_on_a_reused_connection_is_not_sent_again(String method) throws Exception {
    send(get(server.on("/warm", reply(200, "ok"))));
    assertThatThrownBy(() -> send(HttpRequest.of(method, server.on("/", Server.HANG_UP))))
        .isExactlyInstanceOf(IOException.class)
        .hasMessageEndingWith("got no reply: the connection was closed.");
    assertThat(server.requests()).containsExactly("GET /warm", method + " /");
  }

  @Test
  void silence_times_out_and_may_have_been_sent() {
    http = builder().idleTimeout(Duration.ofMillis(200)).build();
    assertThatThrownBy(() -> send(post(server.on("/", Server.STALL))))
        .isExactlyInstanceOf(IOException.class)
        .hasCauseInstanceOf(TimeoutException.class);
  }

  @Test
  void a_requests_timeout_covers_its_body_too() {
    HttpRequest request = post(server.on("/", partly(Server.STALL)));
    assertThatThrownBy(() -> send(request.timeout(Duration.ofSeconds(1))))
        .isExactlyInstanceOf(IOException.class)
        .hasMessageContaining("it timed out");
  }

  @Test
  void an_interrupt_ends_the_wait_for_a_reply() {
    Thread caller = Thread.currentThread();
    URI url =
        server.on(
            "/",
            exchange -> {
              caller.interrupt();
              Server.STALL.handle(exchange);
            });
    assertThatThrownBy(() -> send(get(url))).isInstanceOf(InterruptedException.class);
  }

  @Test
  void a_body_streams_as_it_arrives_until_an_interrupt() throws Exception {
    try (HttpReply reply = http.send(get(server.on("/", partly(Server.STALL))), Grants.LOCAL)) {
      assertThat(reply.body().readNBytes(5)).asString().isEqualTo("first");
      CompletableFuture.runAsync(Thread.currentThread()::interrupt);
      assertThatThrownBy(reply.body()::read).isInstanceOf(InterruptedIOException.class);
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void a_body_that_is_cut_off_fails_after_what_arrived() throws Exception {
    try (HttpReply reply = http.send(get(server.on("/", partly(Server.HANG_UP))), Grants.LOCAL)) {
      assertThat(reply.body().readNBytes(5)).asString().isEqualTo("first");
      assertThatThrownBy(reply.body()::read)
          .isInstanceOf(IOException.class)
          .hasMessageContaining("cut off");
    }
  }

  @Test
  void closing_a_reply_hangs_up_on_an_endless_body() throws Exception {
    CompletableFuture<IOException> noticed = new CompletableFuture<>();
    URI url =
        server.on(
            "/",
            exchange -> {
              exchange.sendResponseHeaders(200, 0);
              try {
                while (true) {
                  exchange.getResponseBody().write(new byte[4096]);
                }
              } catch (IOException e) {
                noticed.complete(e);
              }
            });
    HttpReply reply = http.send(get(url), Grants.LOCAL);
    reply.close();
    assertThat(noticed.get()).isNotNull();
    assertThatThrownBy(reply.body()::read).hasMessageContaining("is closed");
  }

  @Test
  void the_size_limit_counts_decompressed_bytes() throws Exception {
    URI url = server.on("/", reply(200, gzip("a".repeat(100_000)), "Content-Encoding", "gzip"));
    assertThat(send(get(url).maxBytes(100_000))).hasSize(100_004);
    assertThatThrownBy(() -> send(get(url).maxBytes(99_999)))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("limit of 99999 bytes");
  }

  @Test
  void half_of_a_compressed_body_is_not_taken_for_all_of_it() throws Exception {
    byte[] whole = gzip(IntStream.range(0, 9999).boxed().toList().toString());
    URI url =
        server.on(
            "/", reply(200, Arrays.copyOf(whole, whole.length / 2), "Content-Encoding", "gzip"));
    assertThatThrownBy(() -> send(get(url))).isInstanceOf(IOException.class);
  }

  @Test
  void a_pause_between_compressed_parts_is_not_the_end() throws Exception {
    CountDownLatch received = new CountDownLatch(1);
    URI url =
        server.on(
            "/",
            exchange -> {
              exchange.getResponseHeaders().add("Content-Encoding", "gzip");
              exchange.sendResponseHeaders(200, 0);
              exchange.getResponseBody().write(gzip("one"));
              exchange.getResponseBody().flush();
              received.await();
              exchange.getResponseBody().write(gzip("two"));
            });
    try (HttpReply reply = http.send(get(url), Grants.LOCAL)) {
      assertThat(reply.body().readNBytes(3)).asString().isEqualTo("one");
      received.countDown();
      assertThat(reply.body()).hasContent("two");
    }
  }

  @Test
  void an_empty_body_may_call_itself_compressed() throws Exception {
    URI url = server.on("/", reply(200, "", "Content-Encoding", "gzip"));
    assertThat(send(HttpRequest.of("HEAD", url))).isEqualTo("200");
  }

  @Test
  void a_bad_header_is_refused_and_no_value_is_ever_shown() {
    HttpRequest request = get(URI.create("https://api.test/hunter2?key=hunter2"));
    Map.of(
            "X-Key",
            "hunter2\r\nX: 1",
            "X-Nul",
            "hunter2\0",
            "X\nhunter2",
            "1",
            "Host",
            "hunter2",
            "content-length",
            "1")
        .forEach(
            (name, value) ->
                assertThatThrownBy(() -> request.header(name, value))
                    .isInstanceOf(WritException.class)
                    .hasMessageNotContaining("hunter2"));
    assertThat(request.header("Authorization", "hunter2")).hasToString("GET https://api.test");
  }

  @Test
  void threads_exist_only_between_a_send_and_a_release() throws Exception {
    URI url = server.on("/", reply(200, "ok"));
    for (int round = 0; round < 2; round++) {
      assertThat(clientThreads()).isEmpty();
      assertThat(send(get(url))).isEqualTo("200 ok");
      assertThat(clientThreads()).isNotEmpty().allMatch(Thread::isDaemon);
      Thread.currentThread().interrupt();
      http.release();
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void a_client_that_never_sends_needs_no_jetty() throws Exception {
    URL[] writOnly =
        Stream.of(Http.class, Authority.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (var loader = new URLClassLoader(writOnly, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(Http.class.getName());
      Object client = type.getMethod("create").invoke(null);
      type.getMethod("release").invoke(client);
      assertThat(client.getClass().getClassLoader()).isSameAs(loader);
    }
  }

  @Test
  void a_release_fails_a_request_in_flight() {
    URI url =
        server.on(
            "/",
            exchange -> {
              http.release();
              Server.STALL.handle(exchange);
            });
    assertThatThrownBy(() -> send(post(url))).isExactlyInstanceOf(IOException.class);
  }

  private static Server.Handler partly(Server.Handler then) {
    return exchange -> {
      exchange.sendResponseHeaders(200, 100);
      exchange.getResponseBody().write("first".getBytes(StandardCharsets.UTF_8));
      exchange.getResponseBody().flush();
      then.handle(exchange);
    };
  }

  private static byte[] gzip(String text) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
    return bytes.toByteArray();
  }
}
