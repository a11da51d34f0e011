package dev.writ.a2a;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.policy.Secret;
import dev.writ.run.Event;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SendTest extends StubTest {
  @Test
  void a_message_names_the_protocol_the_tenant_and_its_idempotency_key() {
    Run run = run("");

    assertThat(Trips.result(run))
        .isEqualTo(
            Json.from(
                Map.of(
                    "task", "t1", "context", "c1", "text", "Booked", "data", List.of(), "files",
                    List.of())));
    assertThat(stub.requests("SendMessage"))
        .extracting(Stub.Request::params)
        .containsExactly(
            Json.parse(
                    """
        {"tenant": "acme", "configuration": {"returnImmediately": true, "historyLength": 0},
         "message": {"messageId": "%s", "role": "ROLE_USER", "parts": [{"text": "Book a seat"}]}}
        """
                        .formatted(run.effects().get(0).idempotencyKey()))
                .asObject());
    assertThat(stub.requests())
        .allSatisfy(
            request -> assertThat(request.headers().get("A2a-version")).containsExactly("1.0"));
    assertReplays(run, A2a.provider());
  }

  static Stream<Stub.Reply> repliesWithoutATask() {
    return Stream.of(
        Stub.DROP,
        Stub.http(502, "Bad gateway"),
        Stub.http(200, "<html>"),
        Stub.error(-32603, "Oops"),
        Stub.result(Map.of()),
        Stub.result(Map.of("task", Map.of("id", ""))),
        Stub.http(303, "", "Location", "/missing"));
  }

  @ParameterizedTest
  @MethodSource("repliesWithoutATask")
  void a_send_with_no_task_id_back_is_in_doubt_until_a_person_names_the_task(Stub.Reply reply) {
    stub.on("SendMessage", reply);
    Trips.start(writ, Trips.flow(stub.url, "", "redirects: true"), "Book a seat").await();
    writ.close();
    writ = Trips.host(store);
    String doubt = writ.resume(Trips.ID).await().doubts().get(0).id();

    assertThatThrownBy(() -> writ.reconcile(doubt, Reconciliation.applied(Map.of()), "ada", ""))
        .hasMessageContaining("task");
    Run run =
        writ.reconcile(doubt, Reconciliation.applied(Map.of("task", "t1")), "ada", "").await();

    assertThat(Trips.result(run).get("text").asText()).isEqualTo("Booked");
    assertThat(stub.requests("SendMessage")).hasSize(1);
  }

  static Stream<Stub.Reply> refusals() {
    return Stream.of(Stub.http(401, ""), Stub.error(-32009, "Wrong version"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void a_refusal_is_a_failure_and_no_doubt(Stub.Reply reply) {
    stub.on("SendMessage", reply);
    Run run = run("");

    assertFailed(run, A2a.REFUSED, "a2a:travel answered");
    assertThat(run.doubts()).isEmpty();
  }

  @Test
  void a_card_that_is_lost_just_before_the_send_is_waited_for_and_leaves_no_doubt() {
    stub.on(
        Stub.CARD,
        Stub.card(stub.url + "/rpc", false),
        Stub.DROP,
        Stub.card(stub.url + "/rpc", false));
    stub.on("SendMessage", Stub.result(Map.of("task", Stub.task("COMPLETED", "Done"))));

    Run run = run("");

    assertThat(Trips.result(run).get("text").asText()).isEqualTo("Done");
    assertThat(run.events())
        .extracting(Event::type)
        .contains("timer.set")
        .doesNotContain("effect.lost");
    assertThat(stub.requests("SendMessage")).hasSize(1);
  }

  @Test
  void a_task_id_is_kept_even_if_the_rest_of_the_reply_is_malformed() {
    stub.on("SendMessage", Stub.result(Map.of("task", Map.of("id", "t1", "status", 7))));

    assertThat(Trips.result(run("")).get("text").asText()).isEqualTo("Booked");
  }

  @Test
  void a_task_that_is_complete_at_once_is_not_asked_for_again() {
    stub.on("SendMessage", Stub.result(Map.of("task", Stub.task("COMPLETED", "Done"))));

    assertThat(Trips.result(run("")).get("text").asText()).isEqualTo("Done");
    assertThat(stub.requests("GetTask")).isEmpty();
  }

  @Test
  void a_card_that_cannot_be_used_refuses_the_start() {
    stub.on(
        Stub.CARD, Stub.http(200, Json.from(Map.of("url", stub.url, "protocolVersion", "0.3.0"))));

    assertThatThrownBy(() -> run("")).hasMessageContaining("no JSONRPC interface of protocol 1.0");
    assertThat(writ.list(RunQuery.all())).isEmpty();
  }

  @Test
  void a_card_cannot_send_requests_to_another_origin() {
    try (Stub other = new Stub()) {
      stub.on(Stub.CARD, Stub.card(other.url + "/rpc", false));

      assertThatThrownBy(() -> run("")).hasMessageContaining("another origin");
      assertThat(other.requests()).isEmpty();
    }
  }

  @Test
  void a_secret_goes_only_to_the_agents_origin_and_is_masked_when_it_comes_back()
      throws IOException {
    Files.writeString(folder.resolve("key"), "s3cret-token\n");
    stub.on("GetTask", Stub.done(Map.of("text", "You sent s3cret-token")));
    try (Stub directory = new Stub().on(Stub.CARD, Stub.card(stub.url + "/rpc", false))) {
      Flow flow =
          Trips.flow(
              stub.url,
              "card: '"
                  + directory.url
                  + Stub.CARD
                  + "', headers: {Authorization: ['Bearer ', {file: key}]}",
              "secrets: ['file:key']");
      Run run =
          writ.start(RunRequest.of(flow, Trips.ID).inputs(Map.of("wish", "Hi")).workspace(folder))
              .await();

      assertThat(Trips.result(run).get("text").asText()).isEqualTo("You sent " + Secret.MASK);
      assertThat(stub.requests())
          .extracting(request -> request.headers().get("Authorization"))
          .containsOnly(List.of("Bearer s3cret-token"));
      assertThat(directory.requests())
          .isNotEmpty()
          .noneMatch(request -> request.headers().containsKey("Authorization"));
    }
  }

  @Test
  void a_host_that_is_not_granted_gets_no_request() {
    Flow flow =
        Flow.parse(Trips.flow(stub.url, "").toJson().asObject().with("policy", null).toString());

    assertThatThrownBy(() -> Trips.start(writ, flow, "Hi")).hasMessageContaining("policy.hosts");
    assertThat(stub.requests()).isEmpty();
  }

  @Test
  void a_rule_can_ask_before_the_send() {
    Run run =
        Trips.start(writ, Trips.flow(stub.url, "", "ask: ['tool:a2a:travel/send']"), "Hi").await();
    assertThat(stub.requests("SendMessage")).isEmpty();

    assertThat(
            Trips.result(writ.approve(run.approvals().get(0).id(), "ada").await())
                .get("text")
                .asText())
        .isEqualTo("Booked");
  }

  @Test
  void a_plan_and_a_dry_run_make_no_request() {
    Flow flow = Trips.flow(stub.url, "");
    Run run =
        writ.start(RunRequest.of(flow, Trips.ID).inputs(Map.of("wish", "Hi")).mode(RunMode.DRY_RUN))
            .await();

    assertThat(writ.plan(flow).tools())
        .containsEntry("a2a:travel/send", "once")
        .containsEntry("a2a:travel/watch", "read");
    assertThat(Trips.result(run).get("text").asText()).isEqualTo("simulated");
    assertThat(run.simulatedOutputs()).containsExactly("result");
    assertThat(stub.requests()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      watch: soon                   | Expected a duration
      timeout: 0s                   | Expected a duration
      maxFileBytes: 0               | maxFileBytes
      card: 'ftp://127.0.0.1/card'  | https://
      headers: {A2A-Version: '0.3'} | sets the header A2A-Version itself
      pol: 1s                       | pol
      """)
  void a_bad_setting_does_not_compile(String setting, String words) {
    assertThatThrownBy(() -> writ.plan(Trips.flow(stub.url, setting)))
        .hasMessageContaining(words)
        .hasMessageContaining("a2a");
  }

  @Test
  void a_reply_that_is_not_utf_8_is_not_garbled_and_leaves_the_message_in_doubt() {
    stub.on(
        "SendMessage",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange
              .getResponseBody()
              .write(
                  "{\"result\": {\"message\": {\"parts\": [{\"text\": \"René\"}]}}}"
                      .getBytes(StandardCharsets.ISO_8859_1));
          exchange.close();
        });

    assertThat(run("").doubts())
        .singleElement()
        .satisfies(doubt -> assertThat(doubt.reason()).contains("UTF-8"));
  }
}
