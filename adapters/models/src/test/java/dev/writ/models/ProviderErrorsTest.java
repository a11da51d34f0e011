package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.model.Agent;
import dev.writ.models.Stub.Answer;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Errors whose status misleads, in the wording that each provider is reported to use. */
class ProviderErrorsTest extends RunFixture {
  private static final String PAY = Chat.call("a", "pay", "{'amount': 1}");
  private static final String CREATED = "{'type': 'response.created', 'response': {}}";
  private static final String LIMITED =
      "{'code': 'rate_limit_exceeded', 'message': 'Rate limit reached. Please try again in 61.5s.'}";
  private static final String FAILED =
      "{'type': 'response.failed', 'response': {'status': 'failed', 'output': [], 'error': %s}}";

  private Agent responsesAgent() {
    return agent(Models.openAiResponses("main", settings(true))).maxOutputTokens(100);
  }

  private Run waiting(Agent agent) {
    open(agent);
    Run run = writ.start(agent, nextId(), "Go").await();
    assertThat(run.status()).as("%s", run.failure()).isEqualTo(RunStatus.WAITING);
    return run;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          400 | {'error': {'code': 'context_length_exceeded', 'message': 'Too many tokens.'}}
          400 | {'error': {'type': 'invalid_request_error', 'message': 'prompt is too long: 210000 tokens > 200000 maximum'}}
          400 | {'error': {'message': 'input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000'}}
          400 | [{'error': {'code': 400, 'message': 'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).'}}]
          500 | {'error': {'code': 500, 'type': 'exceed_context_size_error', 'message': 'Too long.'}}
          400 | {'object': 'error', 'code': 400, 'message': 'The maximum context length is 4096 tokens.'}
          400 | {'error': {'code': 400, 'message': 'The decoder prompt (length 5951) is longer than the maximum model length of 4096.'}}
          400 | {'error': {'code': 400, 'message': 'Provider returned error', 'metadata': {'raw': 'prompt is too long'}}}
          200 | {'error': {'code': 400, 'message': 'the request exceeds the available context size'}}
          """)
  void an_overflow_is_sent_once_and_costs_nothing(int status, String body) {
    stub.answer(Answer.status(status, body));

    Run run = run(chatAgent(false));

    assertThat(failure(run)).isEqualTo(ErrorCode.CONTEXT_OVERFLOW);
    assertThat(stub.requests).hasSize(1);
    assertThat(spent(run, Budget.TOKENS)).isZero();
  }

  @Test
  void an_overflow_is_known_inside_a_stream() {
    String error = "{'code': 'context_length_exceeded', 'message': 'Too long.'}";
    stub.answer(
        Answer.events(CREATED, FAILED.formatted(error)),
        Answer.events(CREATED, "{'type': 'error', 'error': " + error + "}"));

    assertThat(failure(run(responsesAgent()))).isEqualTo(ErrorCode.CONTEXT_OVERFLOW);
    assertThat(failure(run(responsesAgent()))).isEqualTo(ErrorCode.CONTEXT_OVERFLOW);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        FAILED,
        "{'type': 'error', 'error': %s}",
        "{'error': {'code': 429, 'details': [{'retryDelay': '61.5s'}]}}"
      })
  void a_rate_limit_at_the_start_of_a_stream_is_waited_out_and_costs_nothing(String event) {
    stub.answer(Answer.events(CREATED, event.formatted(LIMITED)));

    Run run = waiting(responsesAgent());

    assertThat(stub.requests).hasSize(1);
    assertThat(spent(run, Budget.TOKENS)).isZero();
  }

  @Test
  void a_rate_limit_after_some_output_keeps_its_delay_and_is_charged() {
    stub.answer(
        Answer.events(
            "{'type': 'response.output_text.delta', 'delta': 'Half'}", FAILED.formatted(LIMITED)));

    Run run = waiting(responsesAgent());

    assertThat(stub.requests).hasSize(1);
    assertThat(spent(run, Budget.OUTPUT_TOKENS)).isEqualTo(100);
  }

  @Test
  void a_response_that_failed_at_the_server_is_sent_again() {
    stub.answer(
        Answer.events(CREATED, FAILED.formatted("{'code': 'server_error', 'message': 'Oops.'}")),
        Answer.json(
            "{'status': 'completed', 'output': [{'type': 'message', 'content': [{'text': 'Hi'}]}]}"));

    assertThat(answer(run(responsesAgent()))).isEqualTo("Hi");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Your credit balance is too low to access the Anthropic API.",
        "You have reached your specified API usage limits."
      })
  void spent_credit_moves_to_the_fallback_at_once(String message) {
    stub.answer(
        Answer.status(
            400, "{'error': {'type': 'invalid_request_error', 'message': '" + message + "'}}"),
        Chat.text("Hi"));

    Run run =
        run(
            agent(Models.anthropic("main", settings(false)))
                .fallback(Models.openAiChat("spare", settings(false))));

    assertThat(answer(run)).isEqualTo("Hi");
    assertThat(run.effects()).extracting(Effect::tool).containsExactly("model:main", "model:spare");
  }

  @Test
  void a_call_that_groq_could_not_parse_is_corrected() {
    String error =
        "{'error': {'code': 'tool_use_failed', 'message': 'Failed.', 'failed_generation': 'prompt is too long'}}";
    stub.answer(
        Answer.status(400, error),
        Answer.events(Chat.delta("'content': 'Paying.'"), error),
        Chat.reply("'content': null", "function_call_filter: MALFORMED_FUNCTION_CALL", Chat.USAGE),
        Chat.calls(PAY),
        Chat.text("Paid."));

    assertThat(answer(run(chatAgent(false)))).isEqualTo("Paid.");
    assertThat(paid).containsExactly(1L);
    assertThat(stub.requests.get(1).json().at("/messages/2/content").asText())
        .startsWith("Error")
        .contains("[pay]");
  }

  @Test
  void a_call_that_gemini_could_not_parse_is_corrected_and_none_beside_it_runs() {
    String reply = "{'candidates': [{'content': {'parts': [%s]}, 'finishReason': '%s'}]}";
    String call = "{'functionCall': {'name': 'pay', 'args': {'amount': %s}}}";
    stub.answer(
        Answer.json(reply.formatted(call.formatted(9), "MALFORMED_FUNCTION_CALL")),
        Answer.json(reply.formatted(call.formatted(1), "STOP")),
        Answer.json(reply.formatted("{'text': 'Paid.'}", "STOP")));

    assertThat(answer(run(agent(Models.gemini("main", settings(false)))))).isEqualTo("Paid.");
    assertThat(paid).containsExactly(1L);
    assertThat(stub.last().json().at("/contents/2/parts/0/functionResponse/response").has("error"))
        .isTrue();
  }

  @Test
  void an_answer_that_the_provider_could_not_parse_is_asked_for_again() {
    stub.answer(
        Answer.status(400, "{'error': {'code': 'json_validate_failed', 'message': 'Failed.'}}"),
        Chat.text("{'reason': 'Fine.', 'approved': true}"));

    Run run =
        run(
            Agent.named("judge")
                .model(Models.openAiChat("main", settings(false)))
                .returns(SchemaTest.Verdict.class));

    assertThat(run.outputs().get("result"))
        .isEqualTo(Json.from(new SchemaTest.Verdict("Fine.", true)));
  }

  @Test
  void schemas_that_are_too_large_for_a_grammar_go_without_one_from_then_on() {
    stub.answer(
        Answer.status(400, "{'error': {'message': 'The compiled grammar is too large.'}}"),
        Answer.json(
            "{'stop_reason': 'tool_use', 'content': [{'type': 'tool_use', 'id': 't', 'name': 'pay', 'input': {'amount': 1}}]}"),
        Answer.json("{'stop_reason': 'end_turn', 'content': [{'type': 'text', 'text': 'Paid.'}]}"));

    assertThat(answer(run(agent(Models.anthropic("main", settings(false)))))).isEqualTo("Paid.");
    assertThat(stub.requests)
        .extracting(request -> request.json().at("/tools/0/strict").asBoolean())
        .containsExactly(true, false, false);
  }

  @Test
  void a_schema_that_is_refused_in_both_modes_fails_the_call() {
    stub.otherwise(
        request ->
            Answer.status(400, "{'error': {'message': 'Invalid schema for function pay.'}}"));

    assertThat(failure(run(chatAgent(false)))).isEqualTo(ErrorCode.PROVIDER_FAILED);
    assertThat(stub.requests).hasSize(2);
  }
}
