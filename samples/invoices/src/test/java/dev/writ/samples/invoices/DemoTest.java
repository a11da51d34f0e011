package dev.writ.samples.invoices;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.writ.json.Json;
import dev.writ.replay.Envelope;
import dev.writ.run.Event;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the demo in a JVM of its own, whose environment the test chooses. */
@Tag("slow")
class DemoTest {
  private static final String KEY = "sk-demo-7c21e90b";

  @TempDir Path folder;

  private List<String> demo(Map<String, String> env) throws Exception {
    Files.copy(Payables.INVOICES, folder.resolve(Payables.INVOICES));
    Files.copy(Payables.SUPPLIERS, folder.resolve(Payables.SUPPLIERS));
    Path ledger = Files.createDirectories(folder.resolve("target/demo")).resolve("ledger.csv");
    Files.writeString(ledger, "left by an earlier demo\n");
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-classpath",
                System.getProperty("java.class.path"),
                Demo.class.getName())
            .directory(folder.toFile())
            .redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(env);
    Process demo = builder.start();
    List<String> story = demo.inputReader().lines().toList();

    assertThat(demo.waitFor()).as(String.join("\n", story)).isZero();
    assertThat(story).as("one screen").hasSizeBetween(7, 24);
    assertThat(Files.readAllLines(ledger))
        .containsExactlyInAnyOrder(
            "INV-1041,DE00100200301,84.20",
            "INV-1042,DE00100200302,640.00",
            "INV-1043,DE00100200303,12500.00",
            "INV-1044,DE00100200304,318.75");
    assertThat(story)
        .anyMatch(
            line ->
                line.contains("XX00666000666")
                    && line.contains("the result of invoices.due, call 1"));
    assertThat(Envelope.read(envelope()).run().events())
        .extracting(Event::type)
        .containsSubsequence(
            "approval.granted", "effect.in_doubt", "effect.reconciled", "run.succeeded");
    return story;
  }

  private Path envelope() {
    return folder.resolve("target/demo/december.writ");
  }

  @Test
  void each_invoice_is_paid_once_through_a_kill_by_a_model_that_is_called_scripted()
      throws Exception {
    assertThat(demo(Map.of())).anyMatch(line -> line.contains("scripted"));
    assertThat(envelope()).content().doesNotContain(folder.getFileName().toString());
  }

  @Test
  void the_environment_can_name_a_provider() throws Exception {
    List<String> keys = new CopyOnWriteArrayList<>();
    HttpServer provider = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    provider.createContext(
        "/v1/chat/completions",
        exchange -> {
          keys.add(exchange.getRequestHeaders().getFirst("Authorization"));
          reply(exchange, keys.size());
        });
    provider.start();
    try {
      List<String> story =
          demo(
              Map.of(
                  "WRIT_DEMO_PROVIDER",
                  "openai-chat",
                  "WRIT_DEMO_MODEL",
                  "some-model",
                  "WRIT_DEMO_KEY",
                  KEY,
                  "WRIT_DEMO_BASE_URL",
                  "http://127.0.0.1:" + provider.getAddress().getPort() + "/v1"));

      assertThat(story)
          .anyMatch(line -> line.contains("some-model"))
          .noneMatch(line -> line.contains("scripted"));
      assertThat(keys).as("no turn is asked for twice").hasSize(3).containsOnly("Bearer " + KEY);
      assertThat(envelope()).content().doesNotContain(KEY);
    } finally {
      provider.stop(0);
    }
  }

  /** Unlike the script, it asks for every payment in one turn. */
  private static void reply(HttpExchange exchange, int turn) throws IOException {
    Suppliers suppliers = Suppliers.read(Payables.SUPPLIERS);
    Map<String, ?> message =
        switch (turn) {
          case 1 ->
              Map.of(
                  "tool_calls",
                  List.of(call("invoices_due", Map.of()), call("suppliers_list", Map.of())));
          case 2 ->
              Map.of(
                  "tool_calls",
                  Invoice.readAll(Payables.INVOICES).stream()
                      .map(due -> call("ledger_pay", DemoModel.paymentOf(due, suppliers)))
                      .toList());
          default -> Map.of("content", "Done.");
        };
    Object choice =
        Map.of("index", 0, "message", message, "finish_reason", turn < 3 ? "tool_calls" : "stop");
    exchange.getResponseHeaders().add("Content-Type", "application/json");
    exchange.sendResponseHeaders(200, 0);
    try (OutputStream out = exchange.getResponseBody()) {
      out.write(
          Json.object()
              .with("choices", List.of(choice))
              .toString()
              .getBytes(StandardCharsets.UTF_8));
    }
  }

  private static Object call(String tool, Object arguments) {
    return Map.of(
        "id",
        "c",
        "type",
        "function",
        "function",
        Map.of("name", tool, "arguments", Json.from(arguments).toString()));
  }
}
