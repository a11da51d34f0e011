package dev.writ.a2a;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A server on loopback that answers as a test scripts it, for what a sound agent never does. */
final class Stub implements AutoCloseable {
  static final String CARD = "/.well-known/agent-card.json";

  /** Closes the connection once it has read the request. */
  static final Reply DROP =
      exchange -> {
        throw new IOException("Dropped");
      };

  final String url;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, Deque<Reply>> scripts = new ConcurrentHashMap<>();
  private final List<Request> requests = new CopyOnWriteArrayList<>();

  interface Reply {
    void to(HttpExchange exchange) throws IOException;
  }

  /** The name is the JSON-RPC method, or else the path. */
  record Request(String name, JsonObject params, Map<String, List<String>> headers) {}

  Stub() {
    try {
      server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    url = "http://127.0.0.1:" + server.getAddress().getPort();
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
    on(CARD, card(url + "/rpc", false));
    on("SendMessage", result(Map.of("task", task("SUBMITTED"))));
    on("GetTask", done(Map.of("text", "Booked")));
  }

  /** Replies in order. The last one repeats. */
  Stub on(String name, Reply... replies) {
    scripts.put(name, new ArrayDeque<>(List.of(replies)));
    return this;
  }

  List<Request> requests() {
    return requests;
  }

  List<Request> requests(String name) {
    return requests.stream().filter(request -> request.name().equals(name)).toList();
  }

  private void serve(HttpExchange exchange) throws IOException {
    String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
    JsonValue call =
        body.isEmpty()
            ? Json.object().with("method", exchange.getRequestURI().getPath())
            : Json.parse(body);
    String name = Wire.text(call, "method");
    requests.add(new Request(name, Wire.object(call, "params"), exchange.getRequestHeaders()));
    next(name).to(exchange);
  }

  private synchronized Reply next(String name) {
    Deque<Reply> script = scripts.getOrDefault(name, new ArrayDeque<>(List.of(http(404, ""))));
    return script.size() > 1 ? script.remove() : script.element();
  }

  static Reply http(int status, Object body, String... headers) {
    return exchange -> {
      for (int i = 0; i < headers.length; i += 2) {
        exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
      }
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(body.toString().getBytes(StandardCharsets.UTF_8));
      exchange.close();
    };
  }

  static Reply card(String endpoint, boolean streaming) {
    return http(
        200,
        Json.from(
            Map.of(
                "capabilities",
                Map.of("streaming", streaming),
                "supportedInterfaces",
                List.of(
                    Map.of(
                        "url",
                        endpoint + "/grpc",
                        "protocolBinding",
                        "GRPC",
                        "protocolVersion",
                        "1.0"),
                    Map.of(
                        "url",
                        endpoint,
                        "protocolBinding",
                        "JSONRPC",
                        "protocolVersion",
                        "1.0",
                        "tenant",
                        "acme")))));
  }

  static Reply result(Object result) {
    return http(200, Json.from(Map.of("jsonrpc", "2.0", "id", 1, "result", result)));
  }

  static Reply error(int code, String message) {
    return http(
        200,
        Json.from(
            Map.of("jsonrpc", "2.0", "id", 1, "error", Map.of("code", code, "message", message))));
  }

  static JsonObject task(String state) {
    return Json.object()
        .with("id", "t1")
        .with("contextId", "c1")
        .with("status", Map.of("state", "TASK_STATE_" + state));
  }

  /** A task whose status has a message. Its text is its id too. */
  static JsonObject task(String state, String text) {
    return task(state)
        .with(
            "status",
            Map.of(
                "state",
                "TASK_STATE_" + state,
                "message",
                Map.of("messageId", text, "parts", List.of(Map.of("text", text)))));
  }

  static Reply done(Object... parts) {
    return result(
        task("COMPLETED")
            .with("artifacts", List.of(Map.of("artifactId", "a1", "parts", List.of(parts)))));
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
