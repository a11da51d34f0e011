package dev.writ.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModulePathTest {
  private static final String MODULE =
      """
      module com.example.shop {
        requires dev.writ.duckdb;
        requires jakarta.validation;

        opens com.example.shop to com.fasterxml.jackson.databind, org.hibernate.validator;
      }
      """;

  private static final String HOST =
      """
      package com.example.shop;

      import dev.writ.*;
      import dev.writ.flow.Flow;
      import dev.writ.run.*;
      import dev.writ.tool.Tool;
      import java.nio.file.Path;

      public class Host {
        record Refund(@jakarta.validation.constraints.Positive int euros) {}

        public static void main(String[] args) {
          var refund = Tool.once("refund", Refund.class, r -> new Refund(r.euros() * 2));
          Flow flow = Flow.parse("{writ: 1, name: shop, inputs: {euros: {type: integer}},"
              + " policy: {deny: ['action:publish']}, outputs: {paid: '${{ steps.a.output }}'},"
              + " steps: [{id: a, uses: refund, with: {euros: '${{ inputs.euros }}'}}]}");
          var store = dev.writ.duckdb.DuckDbStore.open(Path.of("runs"));
          try (Writ writ = Writ.builder().store(store).register(refund).build()) {
            Run run = writ.start(flow, RunId.of("good"), new Refund(21)).await();
            System.out.println(Writ.class.getModule() + " " + run.outputs());
            run.export(Path.of("good.writ"));
            System.out.println(dev.writ.replay.Envelope.read(Path.of("good.writ")).replay(refund).verdict());
            System.out.println(writ.start(flow, RunId.of("bad"), new Refund(0)).await().failure().get().code());
          }
        }
      }
      """;

  private static final String AGENT_MODULE =
      "module com.example.chat { requires dev.writ.duckdb; requires dev.writ.models; requires jdk.httpserver; }";
  private static final String AGENT_HOST =
      """
      package com.example.chat;

      import dev.writ.Writ;
      import dev.writ.json.Json;
      import dev.writ.model.Agent;
      import dev.writ.models.Models;
      import dev.writ.run.*;
      import java.util.*;

      public class Host {
        public static void main(String[] args) throws Exception {
          var server = com.sun.net.httpserver.HttpServer.create(new java.net.InetSocketAddress("127.0.0.1", 0), 0);
          var choice = Map.of("message", Map.of("content", "Hello"), "finish_reason", "stop");
          server.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(Json.object().with("choices", List.of(choice)).toString().getBytes());
            exchange.close();
          });
          var url = "http://127.0.0.1:" + server.getAddress().getPort();
          var agent = Agent.named("chat").model(Models.openAiChat("main", Map.of("model", "m", "baseUrl", url)));
          server.start();
          try (Writ writ = Writ.builder().store(dev.writ.spi.Store.inMemory()).register(agent).build()) {
            Run run = writ.start(agent, RunId.of("r1"), "Hi").await();
            System.out.println(Models.class.getModule() + " " + run.outputs() + " " + run.failure());
          } finally {
            server.stop(0);
          }
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void an_agent_on_the_module_path_reaches_its_provider() throws IOException {
    Path host =
        Jdk.compile(
            folder, "--module-path", Map.of("module-info", AGENT_MODULE, "Host", AGENT_HOST));

    assertThat(
            Jdk.run(
                folder,
                "--module-path",
                host + File.pathSeparator + Jdk.LIBRARIES,
                "--module",
                "com.example.chat/com.example.chat.Host"))
        .containsExactly("module dev.writ.models {\"result\":\"Hello\"} Optional.empty");
  }

  @Test
  void a_host_on_the_module_path_runs_and_replays_a_flow_on_duckdb() throws IOException {
    Path host = Jdk.compile(folder, "--module-path", Map.of("module-info", MODULE, "Host", HOST));

    List<String> output =
        Jdk.run(
            folder,
            "--enable-native-access=duckdb.jdbc",
            "--module-path",
            host + File.pathSeparator + Jdk.LIBRARIES,
            "--module",
            "com.example.shop/com.example.shop.Host");

    assertThat(output)
        .containsExactly(
            "module dev.writ {\"paid\":{\"euros\":42}}", "acceptable", "invalid_input");
  }
}
