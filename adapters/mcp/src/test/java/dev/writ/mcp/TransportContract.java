package dev.writ.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Secret;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.Tenant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds over either transport. */
abstract class TransportContract<S extends Stub> extends StubFixture<S> {
  private static final JsonValue OTHER_SCHEMA = Json.object().with("type", "object");

  @Test
  void a_legacy_server_is_initialised_once_for_a_tenants_runs() throws Exception {
    assertThat(result(run(note()))).isEqualTo(Stub.content("héllo\nworld"));
    assertThat(text(run(note()))).isEqualTo("héllo\nworld");

    assertThat(stub.seen("initialize")).hasSize(1);
    assertThat(stub.await("notifications/initialized").message.find("id")).isEmpty();
    assertThat(stub.await(CALL).params().members()).containsOnlyKeys("name", "arguments");
  }

  @Test
  void a_modern_server_is_told_the_version_in_every_request() {
    stub.modern();

    assertThat(text(run(note()))).isEqualTo("héllo\nworld");
    assertThat(stub.seen)
        .allMatch(turn -> turn.params().get("_meta").toString().contains("Version\":\"2026-07-28"))
        .extracting(Stub.Turn::method)
        .containsExactly("server/discover", "tools/list", "tools/list", CALL);
  }

  @Test
  void a_server_that_drops_the_first_question_is_taken_for_legacy() {
    stub.on("server/discover", Stub.HANG_UP);

    assertThat(text(run(note()))).isEqualTo("héllo\nworld");
  }

  @Test
  void a_write_whose_reply_is_lost_is_in_doubt_whatever_the_server_claims() {
    stub.on(CALL, Stub.HANG_UP, Stub.ECHO);

    Run run = run(note());

    assertThat(doubt(run).reason()).contains("MCP server s gave no result for note");
    assertThat(doubt(writ.resume(run.id()).await()).id()).isEqualTo(doubt(run).id());
    assertThat(stub.seen(CALL)).hasSize(1);
    Run settled = writ.reconcile(doubt(run).id(), Reconciliation.notApplied(), "ada", "").await();
    assertThat(text(settled)).isEqualTo("héllo\nworld");
  }

  @ParameterizedTest
  @ValueSource(strings = {"read", "idempotent"})
  void a_call_that_is_safe_to_repeat_is_sent_again(String kind) {
    stub.on(CALL, Stub.HANG_UP, Stub.ECHO);

    assertThat(text(run(note("kind", kind)))).isEqualTo("héllo\nworld");
    assertThat(stub.seen(CALL)).hasSize(2);
  }

  @Test
  void a_call_that_keeps_losing_its_reply_is_sent_three_times() {
    stub.on(CALL, Stub.HANG_UP);

    assertThat(doubt(run(note("kind", "idempotent"))).reason()).contains("sent 3 times");
    assertThat(stub.seen(CALL)).hasSize(3);
    assertThat(failure(run(note("kind", "read"))).message()).contains("sent 3 times");
    assertThat(stub.seen(CALL)).hasSize(6);
  }

  @Test
  void it_is_not_sent_again_if_the_schema_has_changed() {
    stub.on(
        CALL,
        turn -> {
          stub.lists(OTHER_SCHEMA);
          turn.hangUp();
        },
        Stub.ECHO);

    assertThat(doubt(run(note("kind", "idempotent"))).reason()).contains("changed the schema");
    assertThat(stub.seen(CALL)).hasSize(1);
  }

  @Test
  void an_approval_does_not_carry_over_to_another_schema_and_a_new_run_pins_that() {
    Run waiting = run(asking(note()));
    stub.lists(OTHER_SCHEMA);

    assertThat(failure(approve(waiting)).code()).isEqualTo(ErrorCode.TOOL_CHANGED);
    assertThat(stub.seen(CALL)).isEmpty();
    assertThat(text(run(note()))).isEqualTo("héllo\nworld");
  }

  @Test
  void a_connection_that_went_stale_before_a_write_is_replaced_and_causes_no_doubt() {
    Run waiting = run(asking(note()));
    stub.on(
        "tools/list",
        turn -> {
          stub.lists(Stub.SCHEMA);
          turn.hangUp();
        });

    assertThat(text(approve(waiting))).isEqualTo("héllo\nworld");
    assertThat(stub.seen("initialize")).hasSize(2);
    assertThat(stub.seen(CALL)).hasSize(1);
  }

  @Test
  void a_server_that_stays_down_fails_a_write_as_not_applied() {
    Run waiting = run(asking(note()));
    stub.on("tools/list", Stub.HANG_UP);

    Run run = approve(waiting);

    assertThat(failure(run).message()).contains("MCP server s cannot provide note");
    assertThat(mayHaveChanged(run)).isFalse();
    assertThat(stub.seen("initialize")).hasSize(2);
  }

  @Test
  void a_run_that_failed_can_be_retried() {
    stub.on(CALL, turn -> turn.error(-32020, "Not yet"), Stub.ECHO);
    Run failed = run(note());

    Run retry = writ.derive(Derivation.retry(failed.id()), "ada", "").await();

    assertThat(text(retry)).isEqualTo("héllo\nworld");
  }

  @Test
  void a_cancel_reaches_the_server_and_leaves_the_write_in_doubt() throws Exception {
    stub.on(CALL, Stub.SILENCE);
    Run run = writ.start(request(note()));
    JsonValue id = stub.await(CALL).message.get("id");

    writ.cancel(run.id(), "ada", "");

    assertThat(stub.await("notifications/cancelled").params().get("requestId")).isEqualTo(id);
    assertThat(doubt(run.await()).step()).isEqualTo("call");
  }

  @Test
  void calls_overlap_and_each_gets_its_own_answer() {
    CountDownLatch both = new CountDownLatch(2);
    stub.on(
        CALL,
        turn -> {
          both.countDown();
          both.await();
          Stub.ECHO.handle(turn);
        });

    List<Run> runs =
        Stream.of("a", "b")
            .map(text -> manifest(stub.grants(), stub.settings(), "note", Map.of("text", text)))
            .map(manifest -> writ.start(request(manifest)))
            .toList();

    assertThat(runs).extracting(run -> text(run.await())).containsExactly("a", "b");
    assertThat(stub.seen("initialize")).hasSize(1);
  }

  @Test
  void a_ping_is_answered_and_any_other_request_refused() {
    var replies = new LinkedBlockingQueue<JsonObject>();
    stub.on("response", turn -> replies.add(turn.message));
    stub.on(
        CALL,
        turn -> {
          turn.write(
              Rpc.request(turn.message.get("id").asLong(), "ping", Json.object()).toString());
          JsonValue pong = replies.take().get("result");
          turn.write(Rpc.request(99, "sampling/createMessage", Json.object()).toString());
          turn.text(pong + " " + replies.take().get("error").asObject().get("code"));
        });

    assertThat(text(run(note()))).isEqualTo("{} -32601");
  }

  @Test
  void tenants_and_credentials_each_have_a_connection_of_their_own() throws Exception {
    run(withToken("first-secret"));
    run(withToken("first-secret"));
    writ.tenant(Tenant.of("other")).start(request(withToken("first-secret"))).await();
    run(withToken("second-secret"));

    assertThat(stub.seen("initialize"))
        .extracting(turn -> turn.token)
        .containsExactly("first-secret", "first-secret", "second-secret");
    assertThat(stub.seen(CALL).get(3).token).isEqualTo("second-secret");
  }

  @Test
  void a_secret_that_the_server_repeats_is_stored_nowhere() throws Exception {
    stub.on(
        CALL,
        turn -> turn.text(turn.token),
        turn -> turn.result(Stub.content("x".repeat(3990) + turn.token).with("isError", true)),
        turn -> turn.error(-32603, turn.token));
    stub.lists(Stub.SCHEMA.asObject().with("title", "For sesame-open-up"));
    JsonObject manifest = withToken("sesame-open-up");

    List<Run> runs = List.of(run(manifest), run(manifest), run(manifest));

    assertThat(text(runs.get(0))).isEqualTo(Secret.MASK);
    for (Run run : runs) {
      run.export(folder.resolve("run.writ"));
      assertThat(folder.resolve("run.writ"))
          .content()
          .contains("[writ:mas")
          .doesNotContain("sesame");
    }
  }

  @Test
  void a_run_without_the_grant_cannot_use_the_connection_of_one_that_has_it() {
    run(note());
    int messages = stub.seen.size();

    assertThat(refusal(note().with("policy", null)).code()).isEqualTo(ErrorCode.DENIED);
    assertThat(stub.seen).hasSize(messages);
  }

  @Test
  void a_plan_a_dry_run_and_a_replay_reach_no_server() {
    Run dry = writ.start(request(note()).mode(RunMode.DRY_RUN)).await();
    assertThat(text(dry)).isEqualTo("simulated");
    assertThat(writ.plan(request(note()).flow()).toJson().toString()).contains("mcp:s/note");
    assertThat(stub.seen).isEmpty();

    run(note()).export(folder.resolve("run.writ"));
    writ.close();
    int messages = stub.seen.size();

    Replay replay = Envelope.read(folder.resolve("run.writ")).replay(Mcp.create());
    assertThat(replay.verdict()).isEqualTo(Verdict.ACCEPTABLE);
    assertThat(stub.seen).hasSize(messages);
  }

  @Test
  void no_thread_outlives_the_runtime() {
    run(note());

    writ.close();

    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().matches("writ-(mcp|http).*"));
  }
}
