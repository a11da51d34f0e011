package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A server on loopback. It writes each answer in pieces of seeded random lengths. */
final class Stub implements AutoCloseable {
  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  final List<Request> requests = new CopyOnWriteArrayList<>();
  private final Queue<Answer> queued = new ConcurrentLinkedQueue<>();
  private final HttpServer server;
  private volatile Function<Request, Answer> otherwise =
      request -> Answer.status(400, "{'error': {'message': 'The stub has no more answers.'}}");
  private volatile Random random = new Random(1);

  record Request(String target, Headers headers, String text) {
    JsonNode json() {
      return Trees.read(text);
    }
  }

  /** {@code whole} is false for a connection that breaks after the body's bytes. */
  record Answer(int status, Map<String, String> headers, String body, boolean whole) {
    static Answer of(int status, String contentType, String body) {
      return new Answer(status, Map.of("Content-Type", contentType), body, true);
    }

    /** Single quotes stand for double ones. */
    static Answer status(int status, String json) {
      return of(status, "application/json", json.replace('\'', '"'));
    }

    static Answer json(String json) {
      return status(200, json);
    }

    static Answer events(String... data) {
      return of(
          200,
          "text/event-stream",
          Stream.of(data)
              .map(each -> "data: " + each.replace('\'', '"').replace("\n", " ") + "\n\n")
              .collect(Collectors.joining()));
    }

    Answer header(String name, String value) {
      Map<String, String> more = new HashMap<>(headers);
      more.put(name, value);
      return new Answer(status, more, body, whole);
    }

    Answer broken() {
      return new Answer(status, headers, body, false);
    }
  }

  Stub() {
    this(plain());
  }

  Stub(HttpServer server) {
    this.server = server;
    server.createContext("/", this::answer);
    server.start();
  }

  static InetSocketAddress loopback() {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  }

  private static HttpServer plain() {
    try {
      return HttpServer.create(loopback(), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  Stub answer(Answer... answers) {
    queued.addAll(List.of(answers));
    return this;
  }

  void otherwise(Function<Request, Answer> answers) {
    otherwise = answers;
  }

  void seed(long seed) {
    random = new Random(seed);
  }

  Request last() {
    return requests.get(requests.size() - 1);
  }

  private void answer(HttpExchange exchange) throws IOException {
    Request request =
        new Request(
            exchange.getRequestURI().toString(),
            exchange.getRequestHeaders(),
            new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
    requests.add(request);
    Answer answer = queued.isEmpty() ? otherwise.apply(request) : queued.remove();
    answer.headers().forEach(exchange.getResponseHeaders()::set);
    exchange.sendResponseHeaders(answer.status(), 0);
    byte[] bytes = answer.body().getBytes(StandardCharsets.UTF_8);
    for (int at = 0; at < bytes.length; ) {
      int length = Math.min(bytes.length - at, 1 + random.nextInt(1 << random.nextInt(9)));
      exchange.getResponseBody().write(bytes, at, length);
      exchange.getResponseBody().flush();
      at += length;
    }
    if (!answer.whole()) {
      throw new IOException("The server drops the connection of a handler that throws.");
    }
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
