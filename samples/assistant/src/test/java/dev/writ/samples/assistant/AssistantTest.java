package dev.writ.samples.assistant;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The assistant in a JVM of its own, with LangChain4j's OpenAI client and a stub on loopback. */
class AssistantTest {
  private static final List<Object> REPLIES =
      List.of(
          calling("freeTables", "{}"),
          calling("book", "{\"name\": \"Ada\", \"guests\": 2}"),
          Map.of("role", "assistant", "content", "Your table is booked."));

  /** For each request, which reply it asked for. */
  private final List<Integer> asked = new CopyOnWriteArrayList<>();

  private final CompletableFuture<Process> doomed = new CompletableFuture<>();
  private HttpServer stub;

  @TempDir Path folder;

  private static Object calling(String tool, String arguments) {
    Object call =
        Map.of(
            "id",
            "call_" + tool,
            "type",
            "function",
            "function",
            Map.of("name", tool, "arguments", arguments));
    return Map.of("role", "assistant", "tool_calls", List.of(call));
  }

  @BeforeEach
  void startStub() throws IOException {
    stub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    stub.createContext("/v1/chat/completions", this::reply);
    stub.start();
  }

  @AfterEach
  void stopStub() {
    stub.stop(0);
  }

  private void reply(HttpExchange exchange) throws IOException {
    try (exchange) {
      JsonObject request =
          Json.parse(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8))
              .asObject();
      int turn = request.get("messages").asList().size() / 2 - 1;
      asked.add(turn);
      if (asked.size() == 3) {
        doomed
            .join()
            .destroyForcibly()
            .onExit()
            .join(); // The table is booked, and the guest has no answer.
        return;
      }
      Object choice =
          Map.of(
              "index",
              0,
              "message",
              REPLIES.get(turn),
              "finish_reason",
              turn < 2 ? "tool_calls" : "stop");
      Object usage = Map.of("prompt_tokens", 100, "completion_tokens", 10);
      byte[] body =
          Json.from(Map.of("choices", List.of(choice), "usage", usage))
              .toString()
              .getBytes(StandardCharsets.UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private String url() {
    return "http://127.0.0.1:" + stub.getAddress().getPort() + "/v1";
  }

  private Process launch() throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + folder,
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            Assistant.class.getName(),
            folder.toString(),
            url(),
            "some-model",
            "A table for two, for Ada.");
    command.environment().put("MODEL_KEY", "key-of-the-stub");
    return command.redirectErrorStream(true).start();
  }

  private static String output(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    process.waitFor();
    return output;
  }

  @Test
  void a_killed_assistant_goes_on_without_booking_again_and_replays() throws Exception {
    Path bookings = folder.resolve("bookings.txt");
    doomed.complete(launch());
    assertThat(doomed.get().waitFor()).isNotZero();
    assertThat(bookings).hasContent("Ada, 2");

    assertThat(output(launch())).contains("succeeded", "Your table is booked.");
    assertThatReplay(folder.resolve("booking.writ"))
        .against(Assistant.concierge(url(), "some-model", new Restaurant(bookings)))
        .isAcceptable()
        .called("book", 1);

    assertThat(bookings).hasContent("Ada, 2");
    assertThat(asked)
        .as("only the reply that was lost is asked for again")
        .containsExactly(0, 1, 2, 2);
    assertThat(folder.resolve("booking.writ"))
        .content()
        .doesNotContain("key-of-the-stub", folder.toString());
  }
}
