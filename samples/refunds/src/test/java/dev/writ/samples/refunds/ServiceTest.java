package dev.writ.samples.refunds;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.postgres.PostgresStore;
import dev.writ.spi.Store;
import dev.writ.testkit.PostgresServer;
import dev.writ.tool.Tool;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** The whole service, over HTTP. */
class ServiceTest {
  private static final String LARGE = "{\"euros\": 250}";
  private static final String YES =
      "{\"approved\": true, \"approver\": \"support-lead\", \"reason\": \"It arrived broken.\"}";

  private final HttpClient http = HttpClient.newHttpClient();

  @TempDir Path folder;

  private ConfigurableApplicationContext start(String... settings) {
    Stream<String> usual =
        Stream.of(
            "--server.port=0",
            "--logging.level.root=warn",
            "--spring.main.banner-mode=off",
            "--bank.folder=" + folder.resolve("bank"),
            "--writ.duckdb.folder=" + folder.resolve("runs"));
    return SpringApplication.run(
        RefundsApplication.class, Stream.concat(usual, Stream.of(settings)).toArray(String[]::new));
  }

  private HttpResponse<String> send(
      ConfigurableApplicationContext service, String method, String path, String body)
      throws Exception {
    URI uri =
        URI.create(
            "http://127.0.0.1:" + service.getEnvironment().getProperty("local.server.port") + path);
    return http.send(
        HttpRequest.newBuilder(uri)
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** Asks for a large refund, and returns where to decide on it. */
  private String ask(ConfigurableApplicationContext service, String order) throws Exception {
    JsonObject refund =
        Json.parse(send(service, "PUT", "/refunds/" + order, LARGE).body()).asObject();
    assertThat(refund.get("status").asText()).isEqualTo("waiting");
    return "/approvals/"
        + URLEncoder.encode(
            refund.get("approvals").asList().get(0).asText(), StandardCharsets.UTF_8);
  }

  private void approveAndRepeat(ConfigurableApplicationContext service, String approval)
      throws Exception {
    assertThat(folder.resolve("bank")).doesNotExist();
    assertThat(send(service, "POST", approval, YES).body()).contains("\"succeeded\"");
    assertThat(send(service, "PUT", "/refunds/A-17", LARGE).body()).contains("\"succeeded\"");
    assertThat(folder.resolve("bank").toFile().list()).hasSize(1);
    assertThat(send(service, "GET", "/actuator/health", "").body()).contains("\"UP\"");
    assertThat(service.containsBean("writHealthIndicator")).isTrue();

    // Copy this file to src/test/resources to record the refund anew.
    Path envelope =
        Files.writeString(
            Path.of("target", "A-17.writ"),
            send(service, "GET", "/refunds/A-17/envelope", "").body());
    assertThatReplay(envelope)
        .against(service.getBean(Flow.class), service.getBean(Tool.class))
        .isAcceptable()
        .called("bank.pay", 1);
  }

  @Test
  void on_duckdb_a_large_refund_waits_through_a_restart_and_is_paid_once() throws Exception {
    String approval;
    try (var service = start()) {
      approval = ask(service, "A-17");
      assertThat(send(service, "POST", ask(service, "B-2"), YES.replace("true", "false")).body())
          .contains("approval_denied");
      assertThat(send(service, "PUT", "/refunds/A-17", "{\"euros\": 5}").statusCode())
          .isEqualTo(409);
      assertThat(send(service, "PUT", "/refunds/C-3", "{\"euros\": -5}").statusCode())
          .isEqualTo(400);
      assertThat(send(service, "POST", approval, "{}").statusCode()).isEqualTo(400);
      assertThat(send(service, "GET", "/refunds/C-3", "").statusCode()).isEqualTo(404);
    }
    try (var service = start()) {
      approveAndRepeat(service, approval);
      assertThat(send(service, "PUT", "/refunds/D-4", "{\"euros\": 5}").body())
          .contains("\"succeeded\"");
    }
  }

  @Test
  @Tag("interop")
  void on_postgresql_one_node_approves_what_another_asked() throws Exception {
    try (PostgresServer postgres = PostgresServer.start()) {
      String[] settings = {
        "--spring.profiles.active=postgres", "--spring.datasource.url=" + postgres.newDatabase()
      };
      try (var first = start(settings);
          var second = start(settings)) {
        assertThat(second.getBean(Store.class)).isInstanceOf(PostgresStore.class);
        approveAndRepeat(second, ask(first, "A-17"));
        assertThat(send(first, "GET", "/refunds/A-17", "").body()).contains("\"succeeded\"");
      }
    }
  }
}
