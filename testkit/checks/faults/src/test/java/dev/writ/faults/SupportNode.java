package dev.writ.faults;

import com.zaxxer.hikari.HikariDataSource;
import dev.writ.Writ;
import dev.writ.model.Agent;
import dev.writ.models.Models;
import dev.writ.postgres.PostgresDispatcher;
import dev.writ.postgres.PostgresStore;
import dev.writ.run.Reconciliation;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One release of a support desk as a node of a cluster. Each release rewords the agent, and gives
 * it a tool that earlier ones lack.
 */
final class SupportNode implements AutoCloseable {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Agent agent;
  final Store store;
  final Writ writ;
  private final String outside;
  private final HikariDataSource pool = new HikariDataSource();

  record Order(String order) {}

  SupportNode(String database, String outside, int release, boolean executes) {
    this.outside = outside;
    List<Component> tools = new ArrayList<>();
    tools.add(
        Tool.of("order", EffectKind.READ, Order.class, (order, call) -> bank("find", order, call))
            .description("Release " + release));
    tools.add(Tool.keyed("letter", Order.class, (order, call) -> bank("letter", order, call)));
    tools.add(
        Tool.once("refund", Order.class, (order, call) -> bank("refund", order, call))
            .askWhen(order -> order.order().endsWith("0"))
            .lookUp(
                (order, call) ->
                    Optional.of(
                        bank("find", order, call)
                            ? Reconciliation.applied(true)
                            : Reconciliation.notApplied())));
    IntStream.rangeClosed(1, release)
        .forEach(n -> tools.add(Tool.read("faq" + n, Order.class, order -> "")));
    agent =
        Agent.named("support")
            .instructions("Help, as release " + release + " does.")
            .model(
                Models.openAiChat(
                    "main", Map.of("model", "some-model", "baseUrl", outside + "/v1")))
            .tools(tools.toArray(Component[]::new));
    pool.setJdbcUrl(database);
    store = PostgresStore.open(pool);
    writ =
        Writ.builder()
            .store(store)
            .register(agent)
            .autoResume(executes)
            .dispatcher(
                PostgresDispatcher.builder(pool)
                    .takeoverAfter(Duration.ofSeconds(Campaign.size("takeover", 5, 30)))
                    .build())
            .build();
  }

  /** Returns whether the order has been refunded. */
  private boolean bank(String what, Order order, ToolCall call)
      throws IOException, InterruptedException {
    HttpResponse<String> reply =
        CLIENT.send(
            HttpRequest.newBuilder(URI.create(outside + "/bank"))
                .POST(
                    HttpRequest.BodyPublishers.ofString(
                        String.join(" ", what, order.order(), call.idempotencyKey())))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    if (reply.statusCode() == 503) {
      throw ToolException.unavailable("The bank is closed.");
    }
    return Boolean.parseBoolean(reply.body());
  }

  @Override
  public void close() {
    writ.close();
    pool.close();
  }

  /** Works until its standard input ends, and then closes. */
  public static void main(String[] args) throws IOException {
    try (SupportNode node = new SupportNode(args[0], args[1], Integer.parseInt(args[2]), true)) {
      System.out.println("ready");
      System.in.transferTo(OutputStream.nullOutputStream());
      node.writ.awaitRecovery();
    }
  }
}
