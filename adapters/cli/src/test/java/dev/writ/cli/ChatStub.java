package dev.writ.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A Chat Completions server on loopback. It streams its replies in order, to callers with its key.
 */
final class ChatStub implements AutoCloseable {
  static final String KEY = "sk-test-4f9c1e7b2a";

  private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
  private final Queue<String> replies = new ConcurrentLinkedQueue<>();
  private final List<JsonValue> requests = new CopyOnWriteArrayList<>();

  ChatStub() throws IOException {
    server.createContext("/v1/chat/completions", this::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
  }

  List<JsonValue> requests() {
    return requests;
  }

  ChatStub says(String text) {
    return says(text, "stop");
  }

  /** One character at a time, so that every boundary is a chunk's. */
  ChatStub says(String text, String finish) {
    return reply(text.chars().mapToObj(c -> Map.of("content", Character.toString(c))), finish);
  }

  ChatStub calls(String tool, String arguments) {
    Object call =
        Map.of(
            "index",
            0,
            "id",
            "c1",
            "type",
            "function",
            "function",
            Map.of("name", tool, "arguments", arguments));
    return reply(Stream.of(Map.of("tool_calls", List.of(call))), "tool_calls");
  }

  private ChatStub reply(Stream<?> deltas, String finish) {
    JsonObject last =
        Json.object()
            .with(
                "choices", List.of(Map.of("index", 0, "delta", Map.of(), "finish_reason", finish)))
            .with("usage", Map.of("prompt_tokens", 100, "completion_tokens", 10));
    replies.add(
        Stream.concat(
                deltas.map(
                    delta ->
                        Json.object().with("choices", List.of(Map.of("index", 0, "delta", delta)))),
                Stream.of(last, "[DONE]"))
            .map(event -> "data: " + event + "\n\n")
            .collect(Collectors.joining()));
    return this;
  }

  private void answer(HttpExchange exchange) throws IOException {
    requests.add(
        Json.parse(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)));
    boolean known =
        ("Bearer " + KEY).equals(exchange.getRequestHeaders().getFirst("Authorization"));
    String body = known ? replies.remove() : "{\"error\":{\"message\":\"Incorrect API key.\"}}";
    exchange
        .getResponseHeaders()
        .add("Content-Type", known ? "text/event-stream" : "application/json");
    exchange.sendResponseHeaders(known ? 200 : 401, 0);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(body.getBytes(StandardCharsets.UTF_8));
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
