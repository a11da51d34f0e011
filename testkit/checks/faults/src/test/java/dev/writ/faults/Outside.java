package dev.writ.faults;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * A model's provider and a bank on loopback, each of which can have an outage. The bank never
 * deduplicates.
 */
final class Outside implements AutoCloseable {
  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** How often each order was refunded, and the idempotency keys of its letters. */
  final Map<String, Integer> refunds = new ConcurrentHashMap<>();

  final Map<String, Set<String>> letters = new ConcurrentHashMap<>();

  /** How many more requests each will fail. */
  final AtomicInteger providerOutage = new AtomicInteger();

  final AtomicInteger bankOutage = new AtomicInteger();

  final AtomicInteger failed = new AtomicInteger();

  /** Sees the last word of each request to the bank, and says whether the request arrives. */
  volatile Predicate<String> arrives = word -> true;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  Outside() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 1000);
    server.createContext("/v1", this::provide);
    server.createContext("/bank", this::bank);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** The number of this failure, or -1 if there is no outage. */
  private int failure(AtomicInteger outage) {
    return outage.getAndUpdate(left -> Math.max(0, left - 1)) > 0 ? failed.getAndIncrement() : -1;
  }

  /** The model looks the order up, refunds it, writes to the customer and then answers. */
  private void provide(HttpExchange exchange) throws IOException {
    List<JsonValue> messages = Json.parse(body(exchange)).asObject().get("messages").asList();
    int failure = failure(providerOutage);
    if (failure % 4 == 0) {
      exchange.getResponseHeaders().set("Retry-After", "2");
      reply(exchange, 429, "{\"error\": {\"message\": \"Slow down\"}}");
    } else if (failure % 4 == 1) {
      reply(exchange, 500, "{\"error\": {\"message\": \"Oops\"}}");
    } else if (failure % 4 == 2) {
      reply(exchange, 200, "{\"error\": {\"message\": \"Overloaded\"}}");
    } else if (failure % 4 == 3) {
      reply(exchange, 502, "<h1>Bad gateway</h1>");
    } else {
      int turn = (messages.size() - 2) / 2;
      String arguments =
          Json.object().with("order", messages.get(1).asObject().get("content")).toString();
      JsonObject message =
          turn == 3
              ? Json.object().with("content", "Refunded.")
              : Json.object()
                  .with(
                      "tool_calls",
                      List.of(
                          Map.of(
                              "id",
                              "c" + turn,
                              "type",
                              "function",
                              "function",
                              Map.of(
                                  "name",
                                  List.of("order", "refund", "letter").get(turn),
                                  "arguments",
                                  arguments))));
      reply(
          exchange,
          200,
          Json.object()
              .with(
                  "choices",
                  List.of(
                      Map.of(
                          "finish_reason", turn == 3 ? "stop" : "tool_calls", "message", message)))
              .with("usage", Map.of("prompt_tokens", 100, "completion_tokens", 10))
              .toString());
    }
  }

  /** In an outage it turns requests away, and now and then acts on one and hangs up. */
  private void bank(HttpExchange exchange) throws IOException {
    String[] words = body(exchange).split(" ");
    int failure = failure(bankOutage);
    if (!arrives.test(words[2]) || (failure >= 0 && failure % 10 != 0)) {
      reply(exchange, 503, "closed");
      return;
    } else if (words[0].equals("refund")) {
      refunds.merge(words[1], 1, Integer::sum);
    } else if (words[0].equals("letter")) {
      letters.computeIfAbsent(words[1], order -> ConcurrentHashMap.newKeySet()).add(words[2]);
    }
    if (failure >= 0) {
      throw new IOException("The server drops the connection of a handler that throws.");
    }
    reply(exchange, 200, String.valueOf(refunds.containsKey(words[1])));
  }

  private static String body(HttpExchange exchange) throws IOException {
    return new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
