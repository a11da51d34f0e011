package dev.writ.langchain4j;

import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Speaks OpenAI's protocol on loopback. It gives its replies in order, and then the last one again.
 */
final class Provider implements AutoCloseable {
  final List<JsonObject> requests = new CopyOnWriteArrayList<>();

  private final List<Object> replies = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  record Answer(int status, String body) {
    /** Single quotes stand for double ones. */
    static Answer of(int status, String json) {
      return new Answer(status, json.replace('\'', '"'));
    }

    static Answer events(String... data) {
      return of(
          200, Stream.of(data).map(each -> "data: " + each + "\n\n").collect(Collectors.joining()));
    }
  }

  Provider() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(
        "/",
        exchange -> {
          Object reply = replies.get(Math.min(requests.size(), replies.size() - 1));
          requests.add(
              Json.parse(
                      new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8))
                  .asObject());
          Answer answer =
              reply instanceof Answer given
                  ? given
                  : reply instanceof Integer status
                      ? new Answer(status, "{\"error\": {\"message\": \"No.\"}}")
                      : new Answer(200, reply.toString());
          byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
          exchange
              .getResponseHeaders()
              .set(
                  "Content-Type",
                  answer.body().startsWith("data:") ? "text/event-stream" : "application/json");
          exchange.sendResponseHeaders(answer.status(), body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
  }

  /** Each is an answer, a body, or the status of an error. */
  void replies(Object... inOrder) {
    replies.addAll(List.of(inOrder));
  }

  static JsonValue says(String text) {
    return reply(Map.of("role", "assistant", "content", text), "stop");
  }

  static JsonValue calls(String tool, String arguments, String finishReason) {
    Object call =
        Map.of(
            "id",
            "c1",
            "type",
            "function",
            "function",
            Map.of("name", tool, "arguments", arguments));
    return reply(Map.of("role", "assistant", "tool_calls", List.of(call)), finishReason);
  }

  static JsonValue reply(Object message, String finishReason) {
    return Json.object()
        .with("id", "r")
        .with("object", "chat.completion")
        .with("created", 1)
        .with("model", "some-model")
        .with(
            "choices",
            List.of(Map.of("index", 0, "message", message, "finish_reason", finishReason)))
        .with("usage", Map.of("prompt_tokens", 100, "completion_tokens", 7, "total_tokens", 107));
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
