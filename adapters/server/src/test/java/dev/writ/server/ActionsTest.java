package dev.writ.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActionsTest {
  private final Shop shop = new Shop();

  @AfterEach
  void close() {
    shop.close();
  }

  private JsonObject eventOf(String run, String type) {
    return shop.settled(run).events().stream()
        .filter(event -> event.type().equals(type))
        .findFirst()
        .orElseThrow()
        .data();
  }

  @Test
  void starting_twice_with_one_id_refunds_once() {
    String start = "{'flow': 'refunds', 'id': 'r1', 'inputs': {'order': 'A-17', 'euros': 20}}";
    shop.operator.post("/runs", start).ok();
    assertThat(shop.viewer.get("/runs/r1?wait=60").ok().get("outputs"))
        .hasToString("{\"receipt\":{\"id\":\"R-A-17\"}}");
    assertThat(shop.operator.post("/runs", start).text("status")).isEqualTo("succeeded");
    assertThat(shop.refunded).containsExactly("A-17");

    Client.Reply other = shop.operator.post("/runs", start.replace("20", "21"));
    other.refused(409, "run_conflict");
    assertThat(other.json().get("run").asText()).isEqualTo("r1");
  }

  @Test
  void only_a_registered_flow_starts_and_only_as_the_host_has_it() {
    assertThat(shop.operator.post("/runs", "{'flow': 'other'}").refused(404, "not_found"))
        .contains("pickup, refunds");
    shop.operator.post("/runs", "{'flow': {'writ': 1}}").refused(400, "invalid_input");
    shop.operator
        .post("/runs", "{'flow': 'pickup', 'manifest': 'sha256:0'}")
        .refused(409, "flow_differs");
    shop.operator.post("/runs", "{'flow': 'pickup', 'mode': 'unsafe'}").refused(400, "invalid_use");
    assertThat(
            shop.operator
                .post("/runs", "{'flow': 'refunds', 'inputs': {'euros': -1}}")
                .refused(400, "invalid_input"))
        .contains("order", "euros");
    assertThat(shop.writ.list(RunQuery.all())).isEmpty();

    shop.writ
        .start(
            Flow.parse("{writ: 1, name: private, steps: [{id: a, uses: value}]}"),
            RunId.of("p"),
            Map.of())
        .await();
    shop.operator.post("/runs/p/fork", "").refused(404, "not_found");
    shop.operator.post("/runs/p/repair", "").refused(404, "not_found");
  }

  @Test
  void a_dry_run_dispatches_nothing_and_a_shadowed_run_says_so() {
    shop.operator
        .post(
            "/runs",
            "{'flow': 'refunds', 'id': 'dry', 'mode': 'dry-run', 'inputs': {'order': 'A-17', 'euros': 20}}")
        .ok();
    assertThat(shop.viewer.get("/runs/dry?wait=60&detail=true").text("mode")).isEqualTo("dry-run");
    assertThat(shop.refunded).isEmpty();
    assertThat(
            shop.operator
                .post("/runs", "{'flow': 'pickup', 'shadowGuard': true}")
                .ok()
                .get("caveats")
                .toString())
        .contains("shadow");
  }

  @Test
  void the_tokens_name_is_the_actor_and_no_body_can_give_another() {
    String wait = shop.refund("r1", "A-17", 500).approvals().get(0).id();
    shop.approver.post("/runs/r1/approve", "{'actor': 'boss'}").refused(400, "invalid_input");
    shop.approver
        .post("/runs/r1/approve", "{'wait': '" + wait + "', 'reason': 'Seen the photo.'}")
        .ok();

    assertThat(shop.settled("r1").status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(eventOf("r1", "approval.granted").members())
        .containsEntry("actor", Json.from("ana"))
        .containsEntry("reason", Json.from("Seen the photo."));
    shop.approver.post("/runs/r1/deny", "").refused(409, "wait_closed");
  }

  @Test
  void a_start_and_a_resume_record_the_tokens_name_and_the_run_still_replays() {
    String start =
        "{'flow': 'refunds', 'id': 'r1', 'inputs': {'order': 'A-17', 'euros': 500}, 'reason': '%s'}";
    shop.operator.post("/runs", start.formatted("Ticket 7.")).ok();
    shop.operator.post("/runs", start.formatted("Again.")).ok();
    shop.settled("r1");
    shop.operator.post("/runs/r1/resume", "{'reason': 'Deployed.'}").ok();
    shop.approver.post("/runs/r1/approve", "").ok();

    assertThat(eventOf("r1", "run.started").members())
        .containsEntry("actor", Json.from("otto"))
        .containsEntry("reason", Json.from("Ticket 7."));
    assertThat(eventOf("r1", "run.resume_requested"))
        .hasToString("{\"actor\":\"otto\",\"reason\":\"Deployed.\"}");
    assertThat(shop.viewer.post("/runs/r1/replay", "").text("verdict")).isEqualTo("acceptable");

    int events = shop.settled("r1").events().size();
    assertThat(shop.operator.post("/runs/r1/resume", "").text("status")).isEqualTo("succeeded");
    assertThat(shop.settled("r1").events()).hasSize(events);
  }

  @Test
  void a_denied_call_is_not_made() {
    shop.refund("r1", "A-17", 500);
    shop.approver.post("/runs/r1/deny", "{'reason': 'Too much.'}").ok();
    assertThat(shop.settled("r1").failure().orElseThrow().message()).contains("ana: Too much.");
    assertThat(shop.refunded).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "'applied', 'result': {'id': 'R-1'}|SUCCEEDED|1",
        "'not_applied'|WAITING|2",
        "'compensated'|FAILED|1"
      })
  void a_reconciliation_settles_a_write_in_doubt(String finding, RunStatus status, int sent) {
    shop.refund("r1", "LOST-1", 20);
    shop.approver
        .post("/runs/r1/reconcile", "{'outcome': 'not_applied', 'result': 1}")
        .refused(400, "invalid_input");
    shop.approver.post("/runs/r1/reconcile", "{'outcome': " + finding + "}").ok();
    assertThat(shop.settled("r1").status()).isEqualTo(status);
    assertThat(shop.refunded).hasSize(sent);
  }

  @Test
  void a_signal_must_fit_and_then_becomes_the_output() {
    shop.writ.start(Shop.PICKUP, RunId.of("p"), Map.of()).await();
    shop.approver.post("/runs/p/signal", "{'answer': 7}").refused(400, "invalid_input");
    shop.approver.post("/runs/p/signal", "{'answer': 'Zoë'}").ok();
    assertThat(shop.settled("p").outputs().get("who").asText()).isEqualTo("Zoë");
  }

  @Test
  void a_raised_budget_lets_the_run_go_on() {
    shop.writ.start(Shop.STOCKTAKE, RunId.of("s"), Map.of("shelves", List.of(1, 2))).await();
    assertThat(shop.viewer.get("/runs/s/waits").list("items").get(0).members())
        .containsEntry("limit", Json.from(1))
        .containsEntry("spent", Json.from(1));
    shop.operator.post("/runs/s/raise", "{'budget': {}}").refused(400, "invalid_input");
    shop.operator.post("/runs/s/raise", "{'budget': {'toolCalls': 5}}").ok();
    assertThat(shop.settled("s").status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(shop.viewer.get("/runs/s/overview").ok().get("budget"))
        .hasToString("{\"toolCalls\":5}");
  }

  @Test
  void resuming_leaves_a_wait_open_and_cancelling_ends_it() {
    shop.refund("r1", "A-17", 500);
    assertThat(shop.operator.post("/runs/r1/resume", "").each("waiting", "kind"))
        .containsExactly("approval");
    shop.operator.post("/runs/r1/cancel", "{'reason': 'Withdrawn.'}").ok();
    assertThat(shop.settled("r1").failure().orElseThrow().message()).contains("otto: Withdrawn.");
  }

  @ParameterizedTest
  @CsvSource({
    "retry, reuse, 1",
    "repair, reuse, 1",
    "fork, execute, 2",
    "compensate, compensate, 0"
  })
  void a_derived_run_does_what_its_preview_says(String kind, String action, int refunds) {
    shop.refund("r1", "MUTE-1", 20);
    assertThat(shop.operator.post("/runs/r1/" + kind, "{'preview': true}").list("items"))
        .filteredOn(item -> item.get("step").asText().equals("refund"))
        .extracting(item -> item.get("action").asText())
        .containsExactly(action);
    assertThat(shop.writ.list(RunQuery.all())).hasSize(1);

    assertThat(shop.operator.post("/runs/r1/" + kind, "{'id': 'r2'}").text("derivation"))
        .isEqualTo(kind);
    assertThat(shop.settled("r2").source()).contains(RunId.of("r1"));
    assertThat(shop.refunded).hasSize(refunds);
  }

  @Test
  void an_answer_that_is_sent_again_does_not_settle_the_next_wait() {
    shop.refund("r1", "LOST-1", 20);
    shop.approver.post("/runs/r1/reconcile", "{'outcome': 'not_applied'}").ok();
    String second = shop.settled("r1").doubts().get(0).id();

    assertThat(
            shop.approver
                .post("/runs/r1/reconcile", "{'outcome': 'not_applied'}")
                .refused(409, "ambiguous_wait"))
        .contains(second);
    assertThat(shop.refunded).hasSize(2);
  }

  @Test
  void a_manifest_that_the_host_no_longer_offers_cannot_be_forked() {
    shop.writ
        .start(
            Flow.parse("{writ: 1, name: pickup, steps: [{id: a, uses: value}]}"),
            RunId.of("old"),
            Map.of())
        .await();

    shop.operator.post("/runs/old/fork", "").refused(409, "flow_differs");
  }

  @Test
  void a_fork_takes_steps_and_inputs() {
    shop.refund("r1", "A-17", 20);
    shop.operator.post("/runs/r1/fork", "{'id': 'r2', 'from': ['notify']}").ok();
    assertThat(shop.settled("r2").steps())
        .filteredOn(StepRun::reused)
        .extracting(StepRun::id)
        .contains("refund")
        .doesNotContain("notify");
    shop.operator.post("/runs/r1/fork", "{'id': 'r3', 'inputs': {'order': 'B-2'}}").ok();
    shop.settled("r3");
    assertThat(shop.refunded).containsExactly("A-17", "B-2");
  }

  @Test
  void the_guard_judges_calls_and_holds_back_done_until_there_is_evidence() {
    String contract =
        "{'objective': 'Mend it', 'authorization': {'forbidden': ['command-prefix:git push']}, 'completion_evidence': [{'requirement': 'evidence:test'}, {'requirement': 'evidence:api'}]}";
    assertThat(
            shop.operator
                .post(
                    "/observations",
                    "{'id': 'g', 'workspace': '/srv', 'budget': {'tokens': 10}, 'contract': "
                        + contract
                        + "}")
                .text("contract"))
        .startsWith("sha256:");
    Function<String, String> guard =
        event -> shop.operator.post("/runs/g/guard", event).text("decision");

    assertThat(
            guard.apply(
                "{'event': 'call', 'id': '1', 'tool': 'bash', 'input': {'command': 'git push'}}"))
        .isEqualTo("deny");
    assertThat(
            guard.apply(
                "{'event': 'call', 'id': '2', 'tool': 'bash', 'input': {'command': 'mvn test'}}"))
        .isEqualTo("allow");
    assertThat(guard.apply("{'event': 'result', 'id': '2', 'exitCode': 0}")).isEqualTo("recorded");
    assertThat(guard.apply("{'event': 'done'}")).isEqualTo("incomplete");
    shop.operator.post("/runs/g/attest", "{'kind': 'api'}").ok();
    assertThat(guard.apply("{'event': 'done'}")).isEqualTo("complete");

    assertThat(
            shop.operator
                .post("/runs/g/finish", "{'output': 'Mended.', 'spent': {'tokens': 11}}")
                .text("status"))
        .isEqualTo("succeeded");
    assertThat(shop.viewer.post("/runs/g/audit", "").each("findings", "kind"))
        .containsExactly("deny", "verification", "budget");
    assertThat(
            shop.viewer
                .post("/runs/g/audit", "{'policy': 'ask: [tool:bash]'}")
                .ok()
                .get("ask")
                .asLong())
        .isEqualTo(2);
  }

  @Test
  void the_guard_begins_no_run_for_a_mistyped_id_and_takes_no_live_one() {
    shop.operator.post("/runs/typo/guard", "{'event': 'done'}").refused(404, "not_found");
    shop.refund("r1", "A-17", 500);
    shop.operator.post("/runs/r1/guard", "{'event': 'done'}").refused(409, "run_conflict");
  }

  @Test
  void transcripts_become_observed_runs() {
    String chat =
        "[{'role': 'assistant', 'tool_calls': [{'id': '1', 'type': 'function', 'function': {'name': 'pay', 'arguments': '{}'}}]}]";
    JsonObject totals =
        shop.operator
            .post(
                "/transcripts", "{'policy': {'deny': ['tool:pay']}, 'transcripts': [" + chat + "]}")
            .ok();
    assertThat(totals.members())
        .containsEntry("runs", Json.from(1))
        .containsEntry("deny", Json.from(1));
    assertThat(shop.settled(totals.get("ids").asList().get(0).asText()).mode())
        .isEqualTo(RunMode.OBSERVE);
    assertThat(
            shop.operator
                .post("/transcripts", "{'transcripts': 'no JSON'}")
                .refused(400, "invalid_input"))
        .contains("transcripts")
        .doesNotContain("/content");
  }

  @Test
  void one_approval_sent_twice_never_approves_the_next_call() {
    Flow two =
        Flow.parse(
            """
    writ: 1
    name: two
    policy: {ask: ["tool:refund"]}
    steps:
      - {id: a, uses: refund, with: {order: A-17, euros: 150}}
      - {id: b, needs: [a], uses: refund, with: {order: A-18, euros: 9000}}
    """);
    String first = shop.writ.start(two, RunId.of("r1"), Map.of()).await().approvals().get(0).id();
    shop.approver.post("/runs/r1/approve", "").ok();
    String second = shop.settled("r1").approvals().get(0).id();

    shop.approver.post("/runs/r1/approve", "").refused(409, "ambiguous_wait");
    shop.approver.post("/runs/r1/approve", "{'wait': 'r1'}").refused(409, "ambiguous_wait");
    shop.approver.post("/runs/r1/approve", "{'wait': '" + first + "'}").ok();

    assertThat(shop.settled("r1").approvals().get(0).id()).isEqualTo(second);
    assertThat(shop.refunded).containsExactly("A-17");
  }

  @Test
  void a_denial_tells_the_model_its_message_and_not_its_reason() {
    shop.refund("r1", "A-17", 500);
    shop.approver.post("/runs/r1/deny", "{'reason': 'Fraud.', 'message': 'Ask in the shop.'}").ok();

    assertThat(eventOf("r1", "approval.denied").get("told").asText())
        .contains("Ask in the shop.")
        .doesNotContain("Fraud");
  }
}
