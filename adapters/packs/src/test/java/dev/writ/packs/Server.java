package dev.writ.packs;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/** A web server on loopback. */
final class Server implements AutoCloseable {
  final String url;

  /** The Authorization header of each request, or the empty text. */
  final List<String> requests = new CopyOnWriteArrayList<>();

  private final HttpServer server;

  Server() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    url = "http://127.0.0.1:" + server.getAddress().getPort();
    server.start();
  }

  /** Returns the URL. */
  String serve(String path, HttpHandler handler) {
    server.createContext(
        path,
        exchange -> {
          requests.add(
              Objects.requireNonNullElse(
                  exchange.getRequestHeaders().getFirst("Authorization"), ""));
          handler.handle(exchange);
          exchange.close();
        });
    return url + path;
  }

  String serve(String path, byte[] content) {
    return serve(path, exchange -> send(exchange, content));
  }

  static void send(HttpExchange exchange, byte[] content) throws IOException {
    exchange.sendResponseHeaders(200, 0);
    exchange.getResponseBody().write(content);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
