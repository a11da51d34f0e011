package dev.writ.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ScriptedModel;
import dev.writ.models.Stub.Answer;
import dev.writ.run.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestTest extends RunFixture {
  private Flow flow(String model) {
    return Flow.parse(
        """
        writ: 1
        name: ask
        policy: {hosts: [127.0.0.1], privateNetwork: true}
        models:
          main: {%s}
        agents:
          clerk: {model: main, tools: [pay], maxOutputTokens: 2048}
        steps:
          - {id: ask, uses: "agent:clerk", with: {prompt: Go}}
        outputs:
          result: ${{ steps.ask.output.text }}
        """
            .formatted(model.replace("URL", "baseUrl: '" + stub.url() + "'")));
  }

  @BeforeEach
  void register() {
    open(Models.providers(), pay);
  }

  private Run start(String model) {
    return replayed(writ.start(flow(model), nextId(), Map.of()).await(), pay);
  }

  @Test
  void a_local_server_needs_no_key_and_may_report_its_cost() {
    stub.answer(
        Chat.reply(
            "'content': 'Hi'",
            "stop",
            "{'prompt_tokens': 9, 'completion_tokens': 1, 'cost': 0.002}"));

    Run run = start("provider: openai-chat, model: m, URL, temperature: 0.25");

    assertThat(answer(run)).isEqualTo("Hi");
    assertThat(run.spent().get(Budget.MONEY)).isEqualByComparingTo("0.002");
    assertThat(stub.last().headers()).doesNotContainKey("Authorization");
    assertThat(stub.last().json().path("temperature").asDouble()).isEqualTo(0.25);
  }

  @Test
  void azure_streams_a_response_under_a_token() {
    stub.answer(
        Answer.events(
            "{'type': 'response.output_text.delta', 'delta': 'Hi'}",
            "{'type': 'response.output_item.done', 'item': {'type': 'message', 'content': [{'text': 'Hi'}]}}",
            "{'type': 'response.completed', 'response': {'status': 'completed', 'output': []}}"));

    assertThat(
            answer(
                start(
                    "provider: azure-openai, model: m, URL, token: {env: MODEL_KEY}, stream: true")))
        .isEqualTo("Hi");
    assertThat(streamed).hasToString("Hi");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          openai-chat      | URL, temprature: 1                                             | temperature
          openai-chat      | URL, temperature: 3                                            | temperature
          openai-chat      | URL, reasoningEffort: much                                     | reasoningEffort
          openai-chat      | stream: true                                                   | Set 'apiKey'
          openai-chat      | URL, apiKey: sk-pasted                                         | {env: NAME}
          openai-chat      | baseUrl: 'https://me:sk-pasted@127.0.0.1'                      | 'baseUrl'
          gemini           | baseUrl: 'https://127.0.0.1?key=sk-pasted'                     | 'baseUrl'
          gemini           | baseUrl: 'https://127.0.0.1/ sk-pasted'                        | 'baseUrl'
          gemini           | URL, parallelToolCalls: false                                  | parallelToolCalls
          gemini           | URL, thinkingBudget: 0, reasoningEffort: low                   | 'reasoningEffort' cannot
          openai-responses | URL, seed: 1                                                   | seed
          azure-openai     | apiKey: {env: K}                                               | Set 'baseUrl'
          azure-openai     | URL                                                            | 'apiKey' or 'token'
          azure-openai     | URL, apiKey: {env: K}, token: {env: T}                         | 'token' cannot
          azure-openai     | URL, apiKey: {env: K}, seed: 1                                 | api: responses
          azure-openai     | URL, apiKey: {env: K}, api: chat, reasoningSummary: auto       | api: chat
          anthropic        | URL, apiVersion: '2026-10-21', topP: 1                         | 'topP' cannot
          anthropic        | URL, thinking: adaptive, temperature: 0                        | 'temperature' cannot
          anthropic        | URL, thinkingBudget: 2048                                      | below maxOutputTokens
          """)
  void a_setting_that_cannot_be_honoured_fails_the_plan_and_no_key_is_quoted(
      String provider, String settings, String complaint) {
    assertThatThrownBy(() -> writ.plan(flow("provider: " + provider + ", model: m, " + settings)))
        .isInstanceOfSatisfying(WritException.class, e -> assertThat(e.problems()).isNotEmpty())
        .hasMessageContaining(complaint)
        .hasMessageNotContaining("sk-pasted");
  }

  @Test
  void an_agent_whose_limit_a_provider_cannot_take_is_refused_when_it_is_registered() {
    assertThatThrownBy(
            () -> open(agent(Models.anthropic("main", settings(false))).maxOutputTokens(30_000)))
        .hasMessageContaining("stream: true");
    assertThatThrownBy(
            () -> open(agent(Models.openAiResponses("main", settings(false))).maxOutputTokens(1)))
        .hasMessageContaining("at least 16");
  }

  @Test
  void a_missing_key_or_grant_stops_a_run_before_it_exists() {
    Flow keyless = flow("provider: anthropic, model: m, URL, apiKey: {env: UNSET}");
    Flow ungranted =
        flow(
            "provider: anthropic, model: m, baseUrl: '"
                + stub.url().replace("127.0.0.1", "localhost")
                + "'");

    assertThatThrownBy(() -> writ.start(keyless, nextId(), Map.of())).hasMessageContaining("UNSET");
    assertThatThrownBy(() -> writ.start(ungranted, nextId(), Map.of()))
        .hasMessageContaining("localhost");
    assertThat(stub.requests).isEmpty();
  }

  @Test
  void a_script_is_labelled_and_starts_over_for_each_run() {
    String model =
        "provider: scripted, replies: [{calls: [{name: pay, arguments: {amount: 7}}]}, Done]";

    assertThat(writ.plan(flow(model)).models()).isEqualTo(Map.of("main", "scripted"));
    assertThat(List.of(answer(start(model)), answer(start(model)))).containsOnly("Done");
    assertThat(paid).containsExactly(7L, 7L);
  }

  @Test
  void a_script_that_runs_out_says_so() {
    Run run = start("provider: scripted, replies: [{calls: [{name: pay, arguments: '{broken'}]}]");

    assertThat(failure(run)).isEqualTo(ErrorCode.PROVIDER_FAILED);
    assertThat(run.failure().orElseThrow().message()).contains("reply 2 and has only 1");
  }

  @Test
  void a_script_keeps_its_place_when_old_turns_are_left_out() {
    List<Object> replies = new ArrayList<>();
    for (int amount = 1; amount <= 4; amount++) {
      replies.add(Map.of("calls", List.of(Map.of("name", "pay", "arguments", new Pay(amount)))));
    }
    replies.add("Done");

    assertThat(answer(run(agent(ScriptedModel.of("main", replies)).maxMessages(3))))
        .isEqualTo("Done");
    assertThat(paid).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void a_function_can_be_the_script_and_its_faults_are_not_lost_replies() {
    Model echo =
        ScriptedModel.of(
            "main", request -> Message.assistant(request.messages().get(0).text(), List.of()));
    Run faulty = run(agent(ScriptedModel.of("main", request -> request.messages().get(9))));

    assertThat(answer(run(agent(echo)))).isEqualTo("Go");
    assertThat(failure(faulty)).isEqualTo(ErrorCode.PROVIDER_FAILED);
    assertThat(faulty.effects().get(0).dispatches()).isEqualTo(1);
  }
}
