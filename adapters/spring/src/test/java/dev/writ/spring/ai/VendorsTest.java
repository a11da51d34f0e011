package dev.writ.spring.ai;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Model;
import dev.writ.run.Attachment;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** Spring AI's own clients for three providers, against a server on loopback. */
class VendorsTest {
  // Each client is built differently in each generation, and this class is compiled once for both.
  private static final boolean FIRST = System.getProperty("expected.boot").startsWith("3");
  private static final String OPENAI =
      FIRST
          ? """
            T(@openai.OpenAiChatModel).builder().openAiApi(T(@openai.api.OpenAiApi).builder().baseUrl(URL).apiKey('unused').build())
              .defaultOptions(T(@openai.OpenAiChatOptions).builder().%s.build()).retryTemplate(ONCE).build()"""
          : "T(@openai.OpenAiChatModel).builder().options(T(@openai.OpenAiChatOptions).builder().baseUrl(URL).apiKey('unused').maxRetries(0).%s.build()).build()";
  private static final String ANTHROPIC =
      FIRST
          ? """
            T(@anthropic.AnthropicChatModel).builder().anthropicApi(T(@anthropic.api.AnthropicApi).builder().baseUrl(URL).apiKey('unused').build())
              .retryTemplate(ONCE).build()"""
          : "T(@anthropic.AnthropicChatModel).builder().options(T(@anthropic.AnthropicChatOptions).builder().baseUrl(URL).apiKey('unused').maxRetries(0).build()).build()";
  private static final String GEMINI =
      """
      T(@google.genai.GoogleGenAiChatModel).builder()
        .genAiClient(T(com.google.genai.Client).builder().apiKey('unused').httpOptions(T(com.google.genai.types.HttpOptions).builder().baseUrl(URL).build()).build())
        .%s(T(@google.genai.GoogleGenAiChatOptions).builder().model('gemini-3').build()).build()"""
          .formatted(FIRST ? "defaultOptions" : "options");

  private static final String CHAT =
      """
      {'id': 'r', 'created': 1, 'model': 'm', 'choices': [{'index': 0, 'message': {'role': 'assistant', %s}, 'finish_reason': 'stop'}],
       'usage': {'prompt_tokens': 10, 'completion_tokens': 5, 'total_tokens': 15}}""";
  private static final String CANDIDATE =
      """
      {'modelVersion': 'm', 'candidates': [{'content': {'role': 'model', 'parts': [%s]}, 'finishReason': '%s'}], 'usageMetadata':
       {'promptTokenCount': 10, 'candidatesTokenCount': 5, 'thoughtsTokenCount': 900, 'totalTokenCount': 915}}""";
  private static final String MESSAGE =
      """
      {'id': 'r', 'type': 'message', 'role': 'assistant', 'model': 'm', 'content': [%s], 'stop_reason': '%s', 'usage':
       {'input_tokens': 2, 'output_tokens': 5, 'cache_read_input_tokens': 80000, 'cache_creation_input_tokens': 10000}}""";

  private record Answer(int status, String body) {}

  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
  private final List<JsonObject> requests = new CopyOnWriteArrayList<>();
  private final StringBuffer streamed = new StringBuffer();
  private final Tool<JsonValue> note =
      Tool.of(
          "note",
          EffectKind.READ,
          json(
              """
              {'type': 'object', 'properties': {'text': {'$ref': '#/$defs/word'}},
               '$defs': {'word': {'type': 'string', 'pattern': '^\\\\p{L}+$', 'description': 'One word.'}}}"""),
          (input, call) -> "Noted 🎉".substring(0, 7));
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(
              Json.parse(
                      new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8))
                  .asObject());
          Answer answer = answers.isEmpty() ? new Answer(400, "{}") : answers.remove();
          byte[] body = answer.body().replace('\'', '"').getBytes(StandardCharsets.UTF_8);
          exchange
              .getResponseHeaders()
              .set(
                  "Content-Type",
                  answer.body().startsWith("data:") ? "text/event-stream" : "application/json");
          exchange.sendResponseHeaders(answer.status(), body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private static JsonValue json(String text) {
    return Json.parse(text.replace('\'', '"'));
  }

  private void answer(int status, String body, Object... parts) {
    answers.add(new Answer(status, body.formatted(parts)));
  }

  private ChatModel client(String expression) {
    String code =
        expression
            .replace("@", "org.springframework.ai.")
            .replace("URL", "'http://127.0.0.1:" + server.getAddress().getPort() + "'")
            .replace(
                "ONCE",
                "T(org.springframework.retry.support.RetryTemplate).builder().maxAttempts(1).noBackoff().build()");
    return new SpelExpressionParser().parseExpression(code).getValue(ChatModel.class);
  }

  private Agent agent(Model model) {
    return Agent.named("clerk").model(model.maxRetries(1)).tools(note);
  }

  private Run run(String client) {
    return run(agent(SpringAi.model("main", client(client))));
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

  @Test
  void gemini_gets_its_signature_and_a_result_that_it_takes_and_is_charged_for_thinking() {
    answer(
        200,
        CANDIDATE,
        "{'functionCall': {'name': 'note', 'args': {'text': 'a'}}, 'thoughtSignature': 'c2lnbmVk'}",
        "STOP");
    answer(200, CANDIDATE, "{'text': 'Do'}, {'text': 'ne.'}", "STOP");

    Run run = run(GEMINI);

    assertThatRun(run).hasOutput("result", "Done.");
    assertThat(spent(run, "inputTokens", "outputTokens")).containsExactly(20L, 1810L);
    assertThat(requests.get(1).toString())
        .contains(
            "\"thoughtSignature\":\"c2lnbmVk\"",
            "{\"output\":\"Noted \uFFFD\"}",
            "\"maxOutputTokens\":4096",
            "One word.");
    assertThat(run.effects().get(0).output().orElseThrow().asObject().get("provider").asText())
        .isEqualTo("gcp.gen_ai");
  }

  @Test
  @DisabledIfSystemProperty(
      named = "expected.boot",
      matches = "3.*",
      disabledReason = "Spring AI 1.1 drops a call that has text beside it.")
  void a_call_beside_geminis_text_is_made_and_a_thought_is_no_answer() {
    answer(
        200,
        CANDIDATE,
        "{'text': 'Noting.'}, {'functionCall': {'name': 'note', 'args': {'text': 'a'}}}",
        "STOP");
    answer(200, CANDIDATE, "{'text': 'Hmm.', 'thought': true}, {'text': 'Done.'}", "STOP");

    assertThatRun(run(GEMINI)).hasOutput("result", "Done.").called("note", 1);
  }

  @Test
  void geminis_malformed_call_is_corrected_and_its_refusal_of_a_request_is_no_outage() {
    answer(200, CANDIDATE, "{'text': ''}", "MALFORMED_FUNCTION_CALL");
    answer(400, "{'error': {'code': 400, 'message': 'No.', 'status': 'INVALID_ARGUMENT'}}");

    assertThatRun(run(GEMINI)).failedWith(ErrorCode.PROVIDER_FAILED);
    assertThat(requests).hasSize(2);
    assertThat(requests.get(1).toString()).contains("There is no tool named", "thoughtSignature");
  }

  @Test
  void anthropics_thinking_is_no_answer_and_its_cached_tokens_are_charged() {
    String thought = "{'type': 'thinking', 'thinking': 'Hmm.', 'signature': 'signed'}, ";
    answer(
        200,
        MESSAGE,
        thought + "{'type': 'tool_use', 'id': 't', 'name': 'note', 'input': {'text': 'a'}}",
        "tool_use");
    answer(200, MESSAGE, thought + "{'type': 'text', 'text': 'Done.'}", "end_turn");

    Run run = run(ANTHROPIC);

    assertThatRun(run).hasOutput("result", "Done.").called("note", 1);
    assertThat(spent(run, "inputTokens", "cachedTokens", "cacheWriteTokens"))
        .containsExactly(180_004L, 160_000L, 20_000L);
    assertThat(requests.get(1).toString()).contains("One word.").doesNotContain("$ref");
    assertThat(requests.get(1).toString().contains("\"signature\":\"signed\""))
        .as("Only Spring AI 2 can send thinking back")
        .isEqualTo(!FIRST);
  }

  @Test
  void a_server_gets_nothing_that_it_would_refuse_and_the_user_gets_no_reasoning() {
    answer(400, "{'error': {'code': 'tool_use_failed', 'message': 'Failed to call a function.'}}");
    answer(
        200,
        CHAT,
        "'tool_calls': [{'id': 'c', 'type': 'function', 'function': {'name': 'note', 'arguments': '{oops'}}]");
    answer(200, CHAT, "'content': 'Keep it short.</think>Done.'");

    assertThatRun(run(OPENAI.formatted("model('m')"))).hasOutput("result", "Done.");
    assertThat(requests.get(2).toString())
        .contains("\"arguments\":\"{}\"")
        .doesNotContain("\"pattern\":");
  }

  @Test
  void an_overflow_fails_at_once_and_spent_credit_moves_to_the_fallback() {
    answer(
        400,
        "{'error': {'type': 'invalid_request_error', 'message': 'prompt is too long: 3 tokens > 2 maximum'}}");
    answer(
        400,
        "{'error': {'type': 'invalid_request_error', 'message': 'Your credit balance is too low.'}}");
    answer(200, CHAT, "'content': 'Hi'");
    Model spare = SpringAi.model("spare", client(OPENAI.formatted("model('m')")));

    assertThatRun(run(ANTHROPIC)).failedWith(ErrorCode.CONTEXT_OVERFLOW);
    assertThatRun(run(agent(SpringAi.model("main", client(ANTHROPIC))).fallback(spare)))
        .hasOutput("result", "Hi");
  }

  @ParameterizedTest
  @ValueSource(strings = {"model('gpt-5')", "model('deployment').maxCompletionTokens(99999)"})
  void the_output_limit_goes_under_the_name_that_the_model_takes(String options) {
    answer(200, CHAT, "'content': 'Hi'");

    assertThatRun(run(OPENAI.formatted(options))).succeeded();
    assertThat(requests.get(0).members())
        .containsEntry("max_completion_tokens", Json.from(4096))
        .containsKey("tools")
        .doesNotContainKey("max_tokens");
  }

  @Test
  void a_streamed_answer_is_progress_and_a_stream_that_stops_is_sent_again() {
    String chunk =
        "data: {'id': 'r', 'created': 1, 'model': 'm', 'choices': [{'index': 0, 'delta': {'role': 'assistant', 'content': '%s'}, 'finish_reason': %s}]}\n\n";
    answer(200, chunk, "Ha", "null");
    answer(
        200,
        chunk
            + chunk
            + "data: {'id': 'r', 'created': 1, 'model': 'm', 'choices': [], 'usage': {'prompt_tokens': 10, 'completion_tokens': 5, 'total_tokens': 15}}\n\ndata: [DONE]\n\n",
        "Hel",
        "null",
        "lo",
        "'stop'");

    Run run =
        run(
            agent(
                    SpringAi.streaming(
                        "main", client(OPENAI.formatted("model('m').streamUsage(true)"))))
                .maxOutputTokens(100));

    assertThatRun(run).hasOutput("result", "Hello");
    assertThat(streamed.toString()).endsWith("Hello");
    assertThat(spent(run, "outputTokens"))
        .as("one lost reply and one whole one")
        .containsExactly(105L);
  }

  @Test
  void a_pdf_in_the_prompt_and_a_picture_in_a_result_are_sent_as_files() {
    answer(
        200, MESSAGE, "{'type': 'tool_use', 'id': 'c', 'name': 'chart', 'input': {}}", "tool_use");
    answer(200, MESSAGE, "{'type': 'text', 'text': 'Done.'}", "end_turn");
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
    Agent agent =
        Agent.named("clerk").model(SpringAi.model("main", client(ANTHROPIC))).tools(chart);

    try (Writ writ = Writ.builder().store(Store.inMemory()).register(agent).build()) {
      Attachment bill =
          writ.attach(
              "a.pdf",
              "application/pdf",
              new ByteArrayInputStream("PDF".getBytes(StandardCharsets.UTF_8)));
      assertThat(writ.start(agent, RunId.of("r1"), bill).await().failure()).isEmpty();
    }

    assertThat(requests.get(1).toString())
        .containsSubsequence(
            "\"data\":\"UERG\",\"media_type\":\"application/pdf\"",
            "tool_result",
            "\"data\":\"UE5H\",\"media_type\":\"image/png\"");
  }
}
