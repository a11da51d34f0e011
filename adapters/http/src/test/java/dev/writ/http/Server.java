package dev.writ.http;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A server on loopback that remembers what it was asked. A path with no handler is a 404. */
final class Server implements AutoCloseable {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  /** Closes the connection with no answer. */
  static final Handler HANG_UP = exchange -> {};

  /** Says nothing until the server closes. */
  static final Handler STALL = exchange -> new CountDownLatch(1).await();

  record Seen(String method, String target, Headers headers, String body, int clientPort) {
    String header(String name) {
      return headers.getFirst(name);
    }
  }

  interface Handler {
    void handle(HttpExchange exchange) throws Exception;
  }

  final List<Seen> seen = new CopyOnWriteArrayList<>();
  private final Map<String, Handler> handlers = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  private Server(HttpServer server) {
    this.server = server;
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  static Server plain() throws IOException {
    return new Server(HttpServer.create(ANY_PORT, 0));
  }

  static Server secure(HttpsConfigurator tls) throws IOException {
    HttpsServer server = HttpsServer.create(ANY_PORT, 0);
    server.setHttpsConfigurator(tls);
    return new Server(server);
  }

  static Handler reply(int status, String body, String... headers) {
    return reply(status, body.getBytes(StandardCharsets.UTF_8), headers);
  }

  static Handler reply(int status, byte[] body, String... headers) {
    return exchange -> {
      for (int i = 0; i < headers.length; i += 2) {
        exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
      }
      exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    };
  }

  static Handler redirect(int status, Object location) {
    return reply(status, "", "Location", location.toString());
  }

  /** Answers with each in turn, and then with the last. */
  static Handler inTurn(Handler... turns) {
    AtomicInteger turn = new AtomicInteger();
    return exchange -> turns[Math.min(turn.getAndIncrement(), turns.length - 1)].handle(exchange);
  }

  /** Sets a path's handler, and returns its URL. */
  URI on(String path, Handler handler) {
    handlers.put(path, handler);
    return url("api.test", path);
  }

  URI url(String host, String path) {
    return URI.create(
        (server instanceof HttpsServer ? "https://" : "http://") + host + ":" + port() + path);
  }

  int port() {
    return server.getAddress().getPort();
  }

  List<String> requests() {
    return seen.stream().map(request -> request.method() + " " + request.target()).toList();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      seen.add(
          new Seen(
              exchange.getRequestMethod(),
              exchange.getRequestURI().toString(),
              exchange.getRequestHeaders(),
              new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8),
              exchange.getRemoteAddress().getPort()));
      handlers.getOrDefault(exchange.getRequestURI().getPath(), reply(404, "")).handle(exchange);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
