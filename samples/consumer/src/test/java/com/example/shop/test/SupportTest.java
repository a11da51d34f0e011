package com.example.shop.test;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import com.example.shop.Support;
import com.example.shop.Support.Order;
import com.example.shop.Support.OrderId;
import com.example.shop.Support.Refund;
import com.example.shop.Support.Resolution;
import com.sun.net.httpserver.HttpServer;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.ScriptedModel;
import dev.writ.models.Models;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.run.Wait;
import dev.writ.server.Caller;
import dev.writ.server.Role;
import dev.writ.server.WritServer;
import dev.writ.spi.Store;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SupportTest {
  private static final String TICKET = "A-17 arrived broken.";

  private final List<Refund> refunds = new CopyOnWriteArrayList<>();
  private final Support.Shop shop =
      new Support.Shop() {
        @Override
        public Order find(OrderId order) {
          return new Order(order.id(), new BigDecimal("249.95"), LocalDate.of(2026, 12, 1));
        }

        @Override
        public String refund(Refund refund, String idempotencyKey) {
          refunds.add(refund);
          return "receipt-" + refunds.size();
        }
      };
  private final Agent support =
      Support.agent(
          ScriptedModel.of(
              "main",
              List.of(
                  call("order", new OrderId("A-17")),
                  call("refund", refund("-1")), // Only the record's constraint refuses this.
                  call("refund", refund("249.95")),
                  "{\"refunded\": true}")),
          shop);

  private static Object call(String tool, Object arguments) {
    return Map.of("calls", List.of(Map.of("name", tool, "arguments", arguments)));
  }

  private static Refund refund(String amount) {
    return new Refund("A-17", new BigDecimal(amount), Optional.of("Broken"));
  }

  @Test
  void the_build_is_the_one_that_was_asked_for() {
    assertThat(List.of(Writ.class, Models.class, Support.class, SupportTest.class))
        .extracting(type -> type.getModule().isNamed())
        .containsOnly(Boolean.getBoolean("expected.modules"));
    assertThat(Runtime.version().feature())
        .isEqualTo(Integer.getInteger("expected.java", Runtime.version().feature()));
  }

  @Test
  void a_ticket_is_refunded_once_and_its_run_replays(@TempDir Path store) {
    Path envelope = Path.of("target", "ticket-4711.writ");

    Support.settle(support, store, "ticket-4711", TICKET, envelope);
    Run again = Support.settle(support, store, "ticket-4711", TICKET, envelope);

    assertThatRun(again).succeeded().hasOutput("result", new Resolution(true)).isCertifiable();
    assertThatReplay(envelope).against(support).isAcceptable();
    assertThat(refunds).containsExactly(refund("249.95"));
  }

  /** One recording must fit every JDK, and every version of Jackson and Hibernate Validator. */
  @Test
  void the_recorded_run_replays_without_a_refund() {
    assertThatReplay("ticket-4711.writ").against(support).isAcceptable().called("refund", 1);
    assertThat(refunds).isEmpty();
  }

  @Test
  void other_instructions_fail_the_replay() {
    assertThatReplay("ticket-4711.writ").against(support.instructions("Refuse.")).isUnacceptable();
  }

  @Test
  void a_manifest_runs_under_its_policy() {
    Flow flow =
        Flow.parse(
            """
            writ: 1
            name: look
            policy:
              ask: [{tool: order, when: "input.id == 'A-17'"}]
            steps:
              - {id: find, uses: order, with: {id: A-17}}
            """);
    Tool<OrderId> order = Tool.read("order", OrderId.class, shop::find);

    try (Writ writ = Writ.builder().store(Store.inMemory()).register(order).build()) {
      assertThatRun(writ.start(flow, RunId.of("r1"), Map.of()).await())
          .waitsFor(Wait.Kind.APPROVAL, "find");
    }
  }

  @Test
  void an_approver_answers_over_http() throws Exception {
    Caller ana = Caller.of("ana", Tenant.DEFAULT, Role.APPROVER);
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(support).build();
        WritServer server = WritServer.builder(writ).port(0).token("only-a-test", ana).start()) {
      Run run = writ.start(support, RunId.of("r1"), TICKET).await();
      HttpRequest approve =
          HttpRequest.newBuilder(server.uri().resolve("/api/v1/runs/r1/approve"))
              .headers("Authorization", "Bearer only-a-test", "Content-Type", "application/json")
              .POST(BodyPublishers.ofString("{}"))
              .build();

      assertThat(HttpClient.newHttpClient().send(approve, BodyHandlers.ofString()).statusCode())
          .isEqualTo(200);
      assertThatRun(run.await()).succeeded().called("refund", 1);
    }
  }

  @Test
  void an_agent_reaches_its_provider_over_http() throws IOException {
    byte[] reply =
        """
        {"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]}"""
            .getBytes(StandardCharsets.UTF_8);
    HttpServer provider = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    provider.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("Content-Type", "application/json");
          exchange.sendResponseHeaders(200, reply.length);
          exchange.getResponseBody().write(reply);
          exchange.close();
        });
    String url = "http://127.0.0.1:" + provider.getAddress().getPort();
    Agent chat =
        Agent.named("chat").model(Models.openAiChat("main", Map.of("model", "m", "baseUrl", url)));
    provider.start();

    try (Writ writ = Writ.builder().store(Store.inMemory()).register(chat).build()) {
      assertThatRun(writ.start(chat, RunId.of("r1"), "Hi").await()).hasOutput("result", "Hello");
    } finally {
      provider.stop(0);
    }
  }
}
