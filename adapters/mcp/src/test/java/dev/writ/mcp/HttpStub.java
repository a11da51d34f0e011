package dev.writ.mcp;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A stub on loopback that answers with streams. A GET or DELETE is a message of that method. */
final class HttpStub extends Stub {
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final AtomicInteger sessions = new AtomicInteger();

  static final class HttpTurn extends Turn {
    final HttpExchange exchange;

    HttpTurn(JsonObject message, HttpExchange exchange) {
      super(message, String.valueOf(exchange.getRequestHeaders().getFirst("X-Token")));
      this.exchange = exchange;
    }

    @Override
    void write(String text) throws IOException {
      stream("data: " + text + "\n\n");
    }

    void stream(String text) throws IOException {
      if (exchange.getResponseCode() < 0) {
        exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
        exchange.sendResponseHeaders(200, 0);
      }
      exchange.getResponseBody().write(text.getBytes(StandardCharsets.UTF_8));
      exchange.getResponseBody().flush();
    }

    void reply(int status, String json) throws IOException {
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(json.getBytes(StandardCharsets.UTF_8));
    }

    @Override
    void hangUp() throws IOException {
      throw new IOException("The server drops the connection of a handler that throws.");
    }

    String header(String name) {
      return exchange.getRequestHeaders().getFirst(name);
    }
  }

  HttpStub() throws IOException {
    server.setExecutor(threads);
    server.createContext("/", this::receive);
    server.start();
  }

  static HttpTurn http(Turn turn) {
    return (HttpTurn) turn;
  }

  private void receive(HttpExchange exchange) throws IOException {
    String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
    Turn turn =
        new HttpTurn(
            Rpc.parse(body).orElse(Json.object().with("method", exchange.getRequestMethod())),
            exchange);
    if (turn.method().equals("initialize")) {
      exchange.getResponseHeaders().set("Mcp-Session-Id", "s" + sessions.incrementAndGet());
    }
    try {
      serve(turn);
    } catch (Exception e) {
      throw new IOException(e);
    }
    if (exchange.getResponseCode() < 0) {
      exchange.sendResponseHeaders(202, -1);
    }
    exchange.close();
  }

  URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/mcp");
  }

  @Override
  JsonObject settings() {
    return Json.object().with("url", url().toString());
  }

  @Override
  JsonObject settings(Secret token) {
    return settings().with("headers", Map.of("X-Token", token));
  }

  @Override
  JsonObject grants() {
    return Json.object().with("hosts", List.of("127.0.0.1")).with("privateNetwork", true);
  }

  @Override
  McpServer from(Mcp client) {
    return client.server("s", url());
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
