package dev.writ.samples.invoices;

import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.models.Models;
import dev.writ.testkit.contract.ModelClientContract;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * Holds the client that the demo uses for a local model to its contract, against a server on
 * loopback.
 */
class ChatCompletionsTest extends ModelClientContract {
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private Model serving(int status, Object body, int missingBytes) {
    byte[] bytes = Json.from(body).toString().getBytes(StandardCharsets.UTF_8);
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          exchange.getResponseHeaders().set("Content-Type", "application/json");
          exchange.getResponseHeaders().set("Retry-After", "0");
          exchange.sendResponseHeaders(status, bytes.length);
          exchange.getResponseBody().write(bytes, 0, bytes.length - missingBytes);
          exchange.getResponseBody().flush();
          exchange.getResponseBody().close();
        });
    return Models.openAiChat(
        "main",
        Map.of(
            "model", "some-model", "baseUrl", "http://127.0.0.1:" + server.getAddress().getPort()));
  }

  private static Object completion(Message reply) {
    List<?> calls =
        reply.calls().stream()
            .map(
                call ->
                    Map.of(
                        "id",
                        call.id(),
                        "type",
                        "function",
                        "function",
                        Map.of("name", call.name(), "arguments", call.arguments())))
            .toList();
    return Map.of(
        "choices",
        List.of(
            Map.of(
                "finish_reason",
                calls.isEmpty() ? "stop" : "tool_calls",
                "message",
                Map.of("role", "assistant", "content", reply.text(), "tool_calls", calls))));
  }

  @Override
  protected Model answering(Message reply) {
    return serving(200, completion(reply), 0);
  }

  @Override
  protected Model unavailable() {
    return serving(429, Map.of("error", Map.of("message", "Slow down")), 0);
  }

  @Override
  protected Optional<Model> losingReplies() {
    return Optional.of(serving(200, completion(Message.assistant("Cut", List.of())), 9));
  }
}
