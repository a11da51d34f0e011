package dev.writ.a2a;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Limits;
import dev.writ.json.JsonNull;
import dev.writ.run.Event;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FollowTest extends StubTest {
  private static final Stub.Reply WORKING = Stub.result(Stub.task("WORKING"));
  private static final Stub.Reply BOOKED = Stub.done(Map.of("text", "Booked"));

  private Run answer(Run run, Object answer) {
    return writ.signal(run.waits().get(0).id(), answer, "ada", "").await();
  }

  @Test
  void a_long_task_is_watched_between_durable_sleeps() {
    stub.on("GetTask", WORKING, WORKING, WORKING, WORKING, WORKING, BOOKED);
    Run run = run("watch: 1ms");

    assertThat(Trips.result(run).get("text").asText()).isEqualTo("Booked");
    assertThat(run.events()).extracting(Event::type).contains("timer.set");
    assertThat(stub.requests("SendMessage")).hasSize(1);
    assertReplays(run, A2a.provider());
  }

  @Test
  void an_outage_is_sat_out() {
    Stub.Reply down = Stub.http(503, "");
    stub.on("GetTask", down, Stub.DROP, down, Stub.http(429, ""), BOOKED);
    Run run = run("");

    assertThat(Trips.result(run).get("text").asText()).isEqualTo("Booked");
    assertReplays(run, A2a.provider());
  }

  @Test
  void a_retry_after_a_long_outage_follows_the_same_task() {
    stub.on("GetTask", Stub.http(429, ""));
    assertFailed(answer(run("maxOutage: 1ms"), false), A2a.UNAVAILABLE, "Task t1", "429");

    stub.on("GetTask", BOOKED);
    Run retry = writ.derive(Derivation.retry(Trips.ID), "ada", "").await();

    assertThat(Trips.result(retry).get("task").asText()).isEqualTo("t1");
    assertThat(stub.requests("SendMessage")).hasSize(1);
  }

  @Test
  void a_long_outage_is_a_wait_and_not_an_error_that_a_model_would_answer_with_a_second_task() {
    stub.on("GetTask", Stub.http(429, ""));
    Run waiting = run("maxOutage: 1ms");

    assertThat(waiting.failure()).isEmpty();
    assertThat(waiting.waits().get(0).reason()).contains("Task t1", "may still be running", "429");

    stub.on("GetTask", BOOKED);
    Run done = answer(waiting, true);

    assertThat(Trips.result(done).get("task").asText()).isEqualTo("t1");
    assertThat(stub.requests("SendMessage")).hasSize(1);
    assertReplays(done, A2a.provider());
  }

  @Test
  void a_failure_after_the_send_says_that_the_task_exists() {
    stub.on("GetTask", Stub.http(401, ""));
    assertFailed(run(""), A2a.REFUSED, "Task t1 of a2a:travel may still be running", "401");

    stub.on("GetTask", Stub.done(Map.of("url", "/gone.pdf")));
    assertFailed(
        writ.derive(Derivation.retry(Trips.ID), "ada", "").await(),
        A2a.REFUSED,
        "Task t1 of a2a:travel has completed",
        "404");
  }

  @Test
  void a_task_that_the_agent_forgot_is_not_started_again() {
    stub.on("GetTask", Stub.error(-32001, "Task not found"));

    assertFailed(run(""), A2a.REFUSED, "may forget a task that it did carry out");
    assertThat(stub.requests("SendMessage")).hasSize(1);
  }

  static Stream<Stub.Reply> unusable() {
    return Stream.of(
        Stub.http(200, "<html>"),
        Stub.result(List.of()),
        Stub.result(Stub.task("COMPLETED").with("id", "t2")),
        Stub.done(Map.of("raw", "not base64!")),
        Stub.done(Map.of("text", 7)));
  }

  @ParameterizedTest
  @MethodSource("unusable")
  void a_reply_that_is_not_the_task_fails_the_step_at_once(Stub.Reply reply) {
    stub.on("GetTask", reply);

    assertFailed(run(""), A2a.INCOMPATIBLE, "The reply of a2a:travel cannot be used");
    assertThat(stub.requests("GetTask")).hasSize(1);
  }

  @Test
  void a_reply_is_bounded_by_the_payload_limit() {
    writ.close();
    writ =
        Writ.builder()
            .store(store)
            .register(A2a.provider())
            .limits(Limits.defaults().payloadBytes(20_000))
            .build();
    stub.on("GetTask", Stub.done(Map.of("text", "x".repeat(100_000))));

    assertFailed(run(""), ErrorCode.LIMIT_EXCEEDED, "payloadBytes");
  }

  @ParameterizedTest
  @ValueSource(strings = {"FAILED", "REJECTED", "CANCELED"})
  void a_task_that_does_not_complete_fails_the_step_with_the_agents_words(String state) {
    stub.on("GetTask", Stub.result(Stub.task(state, "No seats")));

    assertFailed(
        run(""), A2a.TASK_FAILED, "ended as " + state.toLowerCase(Locale.ROOT), "No seats");
  }

  @Test
  void a_task_that_runs_out_of_time_is_cancelled() {
    stub.on("GetTask", WORKING).on("CancelTask", Stub.result(Stub.task("CANCELED")));

    assertFailed(run("watch: 5ms, timeout: 1ms"), ErrorCode.TIMEOUT, "is now canceled");
    assertThat(stub.requests("CancelTask"))
        .extracting(request -> request.params().get("id").asText())
        .containsExactly("t1");
  }

  @Test
  void cancelling_the_run_cancels_its_task_once_the_agent_can_be_reached() {
    stub.on("GetTask", Stub.result(Stub.task("INPUT_REQUIRED", "Which day?")))
        .on(
            "CancelTask",
            Stub.http(429, "", "Retry-After", "3600"),
            Stub.result(Stub.task("CANCELED")));
    assertThat(run("").waits()).extracting(Wait::kind).containsExactly(Wait.Kind.SIGNAL);

    Run cancelled = writ.cancel(Trips.ID, "ada", "").await();
    writ.cancel(Trips.ID, "ada", "");

    assertThat(cancelled.status()).isEqualTo(RunStatus.CANCELLED);
    RunId stop = cancelled.ownCompensation().orElseThrow();
    assertThat(writ.run(stop).await().waits())
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.TIMER);
    assertThat(writ.resume(stop).await().status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(stub.requests("CancelTask"))
        .extracting(request -> request.params().get("id").asText())
        .containsExactly("t1", "t1");
  }

  @Test
  void a_task_that_completes_just_before_its_cancel_keeps_its_result() {
    stub.on("GetTask", WORKING)
        .on(
            "CancelTask",
            exchange -> {
              stub.on("GetTask", BOOKED);
              Stub.error(-32002, "Not cancelable").to(exchange);
            });

    assertThat(Trips.result(run("watch: 5ms, timeout: 1ms")).get("text").asText())
        .isEqualTo("Booked");
  }

  static Stream<Stub.Reply> badStreams() {
    Stub.Reply silent =
        exchange -> {
          exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().flush();
        };
    return Stream.of(
        silent,
        exchange -> {},
        Stub.DROP,
        Stub.error(-32004, "Task is terminal"),
        Stub.http(200, "data: {\"result\":", "Content-Type", "text/event-stream"));
  }

  @ParameterizedTest
  @MethodSource("badStreams")
  void a_stream_that_is_silent_or_broken_gives_way_to_polling(Stub.Reply stream) {
    stub.on(Stub.CARD, Stub.card(stub.url + "/rpc", true))
        .on("GetTask", WORKING)
        .on(
            "SubscribeToTask",
            exchange -> {
              stub.on("GetTask", BOOKED);
              stream.to(exchange);
            });

    assertThat(Trips.result(run("watch: 300ms")).get("text").asText()).isEqualTo("Booked");
  }

  @Test
  void each_question_is_asked_once_although_the_task_shows_it_after_the_answer() {
    Stub.Reply city = Stub.result(Stub.task("INPUT_REQUIRED", "Which city?"));
    stub.on(
            "GetTask",
            city,
            city,
            city,
            city,
            Stub.result(Stub.task("INPUT_REQUIRED", "Which seat?")),
            BOOKED)
        .on(
            "SendMessage",
            Stub.result(Map.of("task", Stub.task("SUBMITTED"))),
            Stub.result(Map.of("task", Stub.task("INPUT_REQUIRED", "Which city?"))));

    Run first = run("watch: 1ms");
    Run second = answer(first, "Vilnius");
    Run done = answer(second, Map.of("row", 12));

    assertThat(first.waits())
        .extracting(Wait::kind, Wait::reason)
        .containsExactly(tuple(Wait.Kind.SIGNAL, "Task t1 of a2a:travel needs input: Which city?"));
    assertThat(second.waits().get(0).reason()).endsWith("Which seat?");
    assertThat(Trips.result(done).get("text").asText()).isEqualTo("Booked");
    assertThat(
            stub.requests("SendMessage").stream()
                .skip(1)
                .map(request -> Wire.object(request.params(), "message")))
        .extracting(message -> Wire.text(message, "taskId") + " " + message.get("parts"))
        .containsExactly("t1 [{\"text\":\"Vilnius\"}]", "t1 [{\"data\":{\"row\":12}}]");
    assertReplays(done, A2a.provider());
  }

  @Test
  void a_question_with_no_id_or_time_can_be_asked_twice() {
    stub.on("GetTask", Stub.result(Stub.task("INPUT_REQUIRED")));

    assertThat(answer(run("watch: 1ms"), "Vilnius").waits())
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.SIGNAL);
    assertThat(stub.requests("SendMessage")).hasSize(2);
  }

  @Test
  void an_answer_whose_reply_is_lost_is_in_doubt() {
    stub.on(
        "SendMessage",
        Stub.result(Map.of("task", Stub.task("INPUT_REQUIRED", "Which city?"))),
        Stub.DROP);

    assertThat(answer(run(""), "Vilnius").doubts()).hasSize(1);
    assertThat(stub.requests("SendMessage")).hasSize(2);
  }

  @Test
  void an_answer_of_null_sends_nothing_and_looks_again() {
    stub.on("GetTask", Stub.result(Stub.task("AUTH_REQUIRED", "Sign in first.")), BOOKED);
    Run run = run("");

    assertThat(run.waits().get(0).reason()).endsWith("needs authorisation: Sign in first.");
    assertThat(Trips.result(answer(run, JsonNull.NULL)).get("text").asText()).isEqualTo("Booked");
    assertThat(stub.requests("SendMessage")).hasSize(1);
  }
}
