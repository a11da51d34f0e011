package dev.writ.langchain4j;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.model.anthropic.AnthropicChatModel;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.googleai.GoogleAiGeminiChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.langchain4j.Provider.Answer;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.run.Attachment;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** LangChain4j's own clients for three providers, against a server on loopback. */
class VendorsTest {
  record Note(@jakarta.validation.constraints.Pattern(regexp = "\\p{L}+") String text) {}

  private final Provider provider = new Provider();
  private final StringBuffer streamed = new StringBuffer();
  private final Tool<Note> note =
      Tool.read("note", Note.class, given -> "Noted 🎉".substring(0, 7));

  @AfterEach
  void stop() {
    provider.close();
  }

  private OpenAiChatModel.OpenAiChatModelBuilder openAi(String model) {
    return OpenAiChatModel.builder()
        .baseUrl(provider.url())
        .apiKey("unused")
        .modelName(model)
        .maxRetries(0);
  }

  private Model anthropic() {
    return LangChain4j.model(
        "claude",
        AnthropicChatModel.builder()
            .baseUrl(provider.url())
            .apiKey("unused")
            .modelName("m")
            .maxRetries(0)
            .build());
  }

  private Model streaming() {
    return LangChain4j.streaming(
        "main",
        OpenAiStreamingChatModel.builder()
            .baseUrl(provider.url())
            .apiKey("unused")
            .modelName("m")
            .build());
  }

  private Agent agent(Model model) {
    return Agent.named("clerk").model(model).tools(note);
  }

  private Run run(ChatModel model) {
    return run(agent(LangChain4j.model("main", model)));
  }

  private Run run(Agent agent) {
    try (Writ writ =
        Writ.builder()
            .store(Store.inMemory())
            .register(agent)
            .progressListener(progress -> streamed.append(progress.text()))
            .build()) {
      return writ.start(agent, RunId.of("r1"), "Go.").await();
    }
  }

  private static List<Long> spent(Run run, String... counters) {
    return Stream.of(counters)
        .map(counter -> run.spent().getOrDefault(counter, BigDecimal.ZERO).longValue())
        .toList();
  }

  private static String chunk(String text, String reason) {
    return "{'choices': [{'index': 0, 'delta': {'content': '%s'}, 'finish_reason': %s}]}"
        .formatted(text, reason);
  }

  @Test
  void anthropics_cached_tokens_are_charged() {
    provider.replies(
        Answer.of(
            200,
            """
            {'content': [{'type': 'text', 'text': 'Hi'}], 'stop_reason': 'end_turn', 'usage': {'input_tokens': 2,
             'output_tokens': 5, 'cache_read_input_tokens': 80000, 'cache_creation_input_tokens': 10000}}"""));

    Run run = run(agent(anthropic()));

    assertThat(spent(run, "inputTokens", "cachedTokens", "cacheWriteTokens", "outputTokens"))
        .containsExactly(90_002L, 80_000L, 10_000L, 5L);
    assertThat(run.effects().get(0).output().orElseThrow().asObject().get("provider").asText())
        .isEqualTo("anthropic");
  }

  @Test
  void geminis_malformed_call_is_corrected_and_its_thinking_is_charged() {
    provider.replies(
        Answer.of(
            200,
            "{'candidates': [{'finishReason': 'MALFORMED_FUNCTION_CALL'}], 'usageMetadata': {'promptTokenCount': 10, 'totalTokenCount': 30}}"),
        Answer.of(
            200,
            """
            {'candidates': [{'content': {'role': 'model', 'parts': [{'text': 'Hi'}]}, 'finishReason': 'STOP'}], 'usageMetadata':
             {'promptTokenCount': 10, 'candidatesTokenCount': 5, 'thoughtsTokenCount': 900, 'totalTokenCount': 915}}"""));

    Run run =
        run(
            GoogleAiGeminiChatModel.builder()
                .baseUrl(provider.url())
                .apiKey("unused")
                .modelName("m")
                .sendThinking(true)
                .maxRetries(0)
                .build());

    assertThatRun(run).hasOutput("result", "Hi");
    assertThat(spent(run, "inputTokens", "outputTokens")).containsExactly(20L, 925L);
    assertThat(provider.requests.get(1).toString())
        .contains("There is no tool named", "skip_thought_signature_validator");
  }

  @Test
  void a_server_gets_nothing_that_it_would_refuse_and_the_user_gets_no_reasoning() {
    provider.replies(
        Answer.of(400, "{'error': {'code': 'tool_use_failed', 'message': 'Failed.'}}"),
        Provider.calls("note", "{\"text\": \"a\" b\"}", "tool_calls"),
        Provider.calls("note", "{\"text\": \"a\"}", "tool_calls"),
        Provider.says("Keep it short.\n</think>\n\nDone."));

    assertThatRun(run(openAi("m").build())).hasOutput("result", "Done.").called("note", 1);
    assertThat(provider.requests.get(3).toString())
        .contains("\"arguments\":\"{}\"", "Noted \uFFFD")
        .doesNotContain("\"pattern\":");
  }

  @Test
  void an_overflow_fails_at_once_and_spent_credit_moves_to_the_fallback() {
    provider.replies(
        Answer.of(500, "{'error': {'type': 'exceed_context_size_error', 'message': 'Too long.'}}"),
        Answer.of(400, "{'error': {'message': 'Your credit balance is too low.'}}"),
        Provider.says("Hi"));

    assertThatRun(run(openAi("m").build())).failedWith(ErrorCode.CONTEXT_OVERFLOW);
    assertThatRun(run(agent(anthropic()).fallback(LangChain4j.model("spare", openAi("m").build()))))
        .hasOutput("result", "Hi");
  }

  @Test
  void the_output_limit_goes_under_the_name_that_the_model_takes() {
    provider.replies(Provider.says("Hi"));

    run(openAi("gpt-5").build());
    run(openAi("deployment").maxCompletionTokens(99_999).build());

    assertThat(provider.requests)
        .hasSize(2)
        .allSatisfy(
            request ->
                assertThat(request.members())
                    .containsEntry("max_completion_tokens", Json.from(4096))
                    .containsKey("tools")
                    .doesNotContainKey("max_tokens"));
  }

  @Test
  void a_streamed_answer_is_progress_and_a_stream_that_stops_is_sent_again() {
    provider.replies(
        429,
        Answer.events(chunk("Ha", "''")),
        Answer.events(
            chunk("Hel", "null"),
            chunk("lo", "'stop'"),
            "{'choices': [], 'usage': {'prompt_tokens': 10, 'completion_tokens': 5, 'total_tokens': 15}}",
            "[DONE]"));

    Run run = run(agent(streaming()).maxOutputTokens(100));

    assertThatRun(run).hasOutput("result", "Hello");
    assertThat(streamed.toString()).endsWith("Hello");
    assertThat(spent(run, "outputTokens"))
        .as("one lost reply and one whole one")
        .containsExactly(105L);
  }

  @Test
  void a_pdf_in_the_prompt_and_a_picture_in_a_result_are_sent_as_files() {
    provider.replies(
        Answer.of(
            200,
            "{'content': [{'type': 'tool_use', 'id': 'c', 'name': 'chart', 'input': {}}], 'stop_reason': 'tool_use'}"),
        Answer.of(
            200, "{'content': [{'type': 'text', 'text': 'Done.'}], 'stop_reason': 'end_turn'}"));
    Tool<JsonValue> chart =
        Tool.of(
            "chart",
            EffectKind.READ,
            Json.object().with("type", "object"),
            (input, call) ->
                call.attach(
                    "a.png",
                    "image/png",
                    new ByteArrayInputStream("PNG".getBytes(StandardCharsets.UTF_8))));
    Agent agent = Agent.named("clerk").model(anthropic()).tools(chart);

    try (Writ writ = Writ.builder().store(Store.inMemory()).register(agent).build()) {
      Attachment bill =
          writ.attach(
              "a.pdf",
              "application/pdf",
              new ByteArrayInputStream("PDF".getBytes(StandardCharsets.UTF_8)));
      assertThat(writ.start(agent, RunId.of("r1"), bill).await().failure()).isEmpty();
    }

    assertThat(provider.requests.get(1).toString())
        .containsSubsequence(
            "\"data\":\"UERG\",\"media_type\":\"application/pdf\"",
            "tool_result",
            "\"data\":\"UE5H\",\"media_type\":\"image/png\"");
  }
}
