package dev.writ.models;

import static dev.writ.models.Chat.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.models.Stub.Answer;
import dev.writ.policy.Secret;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run makes of replies that are cut, lost, refused, uncounted or indiscreet. */
class OutcomesTest extends RunFixture {
  private static final String WHOLE = call("a", "pay", "{'amount': 1}");
  private static final String CUT = call("b", "pay", "{'amount': 2");
  private static final Answer BUSY =
      Answer.status(429, "{'error': {}}").header("retry-after-ms", "1");

  @Test
  void a_truncated_turn_runs_not_even_its_whole_call_and_is_charged() {
    stub.answer(Chat.reply(Chat.callList(WHOLE, CUT), "length", Chat.USAGE));

    Run run = run(chatAgent(false));

    assertThat(failure(run)).isEqualTo(ErrorCode.MODEL_TRUNCATED);
    assertThat(paid).isEmpty();
    assertThat(spent(run, Budget.TOKENS)).isEqualTo(15);
  }

  @Test
  void a_reply_that_used_every_token_is_truncated_whatever_it_claims() {
    stub.answer(Chat.calls(WHOLE));

    assertThat(failure(run(chatAgent(false).maxOutputTokens(5))))
        .isEqualTo(ErrorCode.MODEL_TRUNCATED);
    assertThat(paid).isEmpty();
  }

  @Test
  void reasoning_that_the_limit_does_not_cover_is_charged_and_truncates_nothing() {
    stub.answer(
        Chat.reply(
            "'content': 'Hi'",
            "stop",
            "{'prompt_tokens': 10, 'completion_tokens': 5, 'total_tokens': 915}"));

    Run run = run(chatAgent(false).maxOutputTokens(100));

    assertThat(answer(run)).isEqualTo("Hi");
    assertThat(spent(run, Budget.OUTPUT_TOKENS)).isEqualTo(905);
  }

  @Test
  void broken_arguments_go_back_as_an_error_and_never_run() {
    stub.answer(Chat.calls(CUT), Chat.text("Sorry"));

    assertThat(answer(run(chatAgent(false)))).isEqualTo("Sorry");
    assertThat(paid).isEmpty();
    assertThat(stub.last().json().at("/messages/2/content").asText())
        .startsWith("Error")
        .contains("JSON");
  }

  @Test
  void an_unknown_stop_reason_runs_nothing() {
    stub.answer(Chat.reply(Chat.callList(WHOLE), "novel", Chat.USAGE));

    assertThat(failure(run(chatAgent(false)))).isEqualTo(ErrorCode.PROVIDER_FAILED);
    assertThat(paid).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void half_an_answer_is_progress_and_never_output(boolean reset) {
    Answer half =
        Answer.events(
            Chat.delta("'content': 'The total is 4. And then there is much more to say about it'"));
    stub.otherwise(request -> reset ? half.broken() : half);

    Map<String, Object> settings = new HashMap<>(settings(true));
    settings.put("maxRetries", 2);

    Run run = run(agent(Models.openAiChat("main", settings)));

    assertThat(failure(run)).isEqualTo(ErrorCode.PROVIDER_UNAVAILABLE);
    assertThat(run.outputs().members()).isEmpty();
    assertThat(run.conversation().items()).isEmpty();
    assertThat(stub.requests).hasSize(3);
    if (!reset) {
      assertThat(streamed).contains("The total is 4");
    }
  }

  @Test
  void a_retry_is_free_and_a_lost_reply_is_charged_at_its_reservation() {
    stub.answer(BUSY, BUSY, Chat.text("Hi"));
    Run retried = run(chatAgent(false));
    stub.answer(Answer.of(502, "text/html", "<h1>Gateway</h1>"), Chat.text("Hi"));
    Run resent = run(chatAgent(false).maxOutputTokens(100));

    assertThat(List.of(answer(retried), answer(resent))).containsOnly("Hi");
    assertThat(spent(retried, Budget.MODEL_CALLS)).isEqualTo(1);
    assertThat(spent(retried, Budget.OUTPUT_TOKENS)).isEqualTo(5);
    assertThat(spent(resent, Budget.MODEL_CALLS)).isEqualTo(2);
    assertThat(spent(resent, Budget.OUTPUT_TOKENS)).isEqualTo(105);
    assertThat(resent.estimated()).contains(Budget.OUTPUT_TOKENS);
  }

  @Test
  void an_outage_after_a_write_makes_the_run_wait_and_repeats_nothing() {
    stub.answer(
        Chat.calls(WHOLE),
        Answer.events("{'error': {'message': 'Overloaded'}}"),
        Answer.status(500, "{'error': {'message': 'Oops'}}").header("Retry-After", "61"),
        Chat.text("Done"));

    Run run = run(chatAgent(false));

    assertThat(run.waits())
        .singleElement()
        .extracting(Wait::reason)
        .asString()
        .contains("model:main is unavailable", "Oops");
    assertThat(answer(writ.resume(run.id()).await())).isEqualTo("Done");
    assertThat(paid).hasSize(1);
  }

  @Test
  void a_lost_reply_can_be_held_in_doubt() {
    stub.answer(Answer.status(504, "{}"));
    Agent agent = agent(Models.openAiChat("main", settings(false)).doubtLostReplies());
    open(agent);

    assertThat(writ.start(agent, nextId(), "Go").await().doubts()).hasSize(1);
    assertThat(stub.requests).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void another_provider_takes_over_a_conversation_on_an_outage_or_a_refusal(boolean refusal) {
    stub.answer(Chat.calls(WHOLE));
    stub.otherwise(
        request -> {
          if (request.target().equals("/v1/messages")) {
            return Answer.json(
                "{'content': [{'type': 'text', 'text': 'Done'}], 'stop_reason': 'end_turn'}");
          }
          return refusal ? Chat.reply("'refusal': 'No.'", "stop", Chat.USAGE) : BUSY;
        });

    Run run = run(chatAgent(false).fallback(Models.anthropic("spare", settings(false))));

    assertThat(answer(run)).isEqualTo("Done");
    assertThat(run.effects())
        .extracting(Effect::tool)
        .containsExactly("model:main", "pay", "model:main", "model:spare");
    assertThat(stub.last().json().at("/messages/1/content/0/input/amount").asInt()).isEqualTo(1);
    assertThat(stub.last().json().at("/messages/2/content/0/content").asText()).isEqualTo("paid 1");
  }

  @Test
  void usage_is_summed_over_rounds_by_token_class() {
    String round =
        """
        {'content': [%s], 'stop_reason': '%s', 'usage': {'input_tokens': 10, 'cache_read_input_tokens': %s,
         'cache_creation_input_tokens': 100, 'output_tokens': 20, 'output_tokens_details': {'thinking_tokens': 7}}}""";
    String use = "{'type': 'tool_use', 'id': 't', 'name': 'pay', 'input': {'amount': 1}}";
    stub.answer(
        Answer.json(round.formatted(use, "tool_use", 0)),
        Answer.json(round.formatted(use, "tool_use", 100)),
        Answer.json(round.formatted("{'type': 'text', 'text': 'Done'}", "end_turn", 200)));

    Run run = run(agent(Models.anthropic("main", settings(false))));

    assertThat(
            Stream.of(
                    "inputTokens",
                    "cachedTokens",
                    "cacheWriteTokens",
                    "outputTokens",
                    "reasoningTokens",
                    "tokens")
                .map(counter -> spent(run, counter)))
        .containsExactly(630L, 300L, 300L, 60L, 21L, 690L);
    assertThat(run.estimated()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "{}", "{'prompt_tokens': 0, 'completion_tokens': 0}"})
  void missing_usage_is_a_marked_estimate_that_trips_the_cap(String usage) {
    stub.otherwise(request -> Chat.reply(Chat.callList(WHOLE), "tool_calls", usage));
    Agent agent = chatAgent(false).maxOutputTokens(50);
    Flow flow = agent.flow().budget(Budget.unlimited().limit(Budget.TOKENS, 1000)).build();
    open(agent);

    Run run = writ.start(flow, nextId(), Map.of("prompt", "Go")).await();

    assertThat(run.waits()).extracting(Wait::kind).containsExactly(Wait.Kind.BUDGET);
    assertThat(run.estimated()).contains(Budget.TOKENS);
    assertThat(spent(run, Budget.TOKENS)).isBetween(1L, 1000L);
  }

  @Test
  void a_typed_answer_is_asked_for_strictly_and_corrected() {
    stub.answer(
        Chat.text("{'reason': '', 'approved': true}"),
        Chat.text("{'reason': 'Paid.', 'approved': true}"));

    Run run = run(chatAgent(false).returns(SchemaTest.Verdict.class));

    assertThat(run.outputs().get("result"))
        .isEqualTo(Json.from(new SchemaTest.Verdict("Paid.", true)));
    assertThat(stub.last().json().at("/response_format/json_schema/strict").asBoolean()).isTrue();
  }

  @Test
  void an_echoed_key_reaches_neither_journal_nor_listener() throws IOException {
    String head = DirectCall.KEY.substring(0, 12);
    String tail = DirectCall.KEY.substring(12);
    String part = "{'candidates': [{'content': {'parts': [{'text': '%s'}]}%s}]}";
    stub.answer(
        Answer.status(401, "{'error': {'message': 'Bad key " + head + tail + "'}}"),
        Answer.events("{'error': {'message': 'Bad key " + head + tail + "'}}"),
        Chat.stream(
            "stop",
            Chat.delta("'content': 'It is " + head + "'"),
            Chat.delta("'content': '" + tail + ".'")),
        Answer.events(
            part.formatted("It is " + head, ""),
            part.formatted(tail + ".", ", 'finishReason': 'STOP'")));

    for (Agent agent :
        List.of(chatAgent(false), chatAgent(true), agent(Models.gemini("main", settings(true))))) {
      run(agent);

      assertThat(Files.readString(dir.resolve("run.writ")))
          .contains(Secret.MASK)
          .doesNotContain(head, tail);
    }
    assertThat(stub.requests).hasSize(4);
    assertThat(streamed).hasToString(("It is " + Secret.MASK + ".").repeat(2));
  }
}
