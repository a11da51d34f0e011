package dev.writ.http;

import dev.writ.policy.Authority;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A server, and a client for which every name is loopback and the environment is empty. */
abstract class LoopbackTest {
  final List<String> lookUps = new CopyOnWriteArrayList<>();
  Server server;
  Http http;

  @BeforeEach
  void start() throws IOException {
    server = Server.plain();
    http = builder().build();
  }

  @AfterEach
  void stop() {
    http.release();
    server.close();
  }

  Http.Builder builder() {
    return Http.builder()
        .environment(Map.of())
        .resolver(
            host -> {
              lookUps.add(host);
              return List.of(InetAddress.getLoopbackAddress());
            });
  }

  static HttpRequest get(URI url) {
    return HttpRequest.of("GET", url);
  }

  static HttpRequest post(URI url) {
    return HttpRequest.of("POST", url).body("text/plain", "pay".getBytes(StandardCharsets.UTF_8));
  }

  /** The reply's status and body. */
  String send(HttpRequest request, Authority authority) throws Exception {
    try (HttpReply reply = http.send(request, authority)) {
      return (reply.status()
              + " "
              + new String(reply.body().readAllBytes(), StandardCharsets.UTF_8))
          .strip();
    }
  }

  String send(HttpRequest request) throws Exception {
    return send(request, Grants.LOCAL);
  }

  static List<Thread> clientThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("(?i)(writ-http|httpclient|scheduler|qtp).*"))
        .toList();
  }
}
