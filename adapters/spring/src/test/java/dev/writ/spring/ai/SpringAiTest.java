package dev.writ.spring.ai;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.Positive;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** Spring AI's own OpenAI client, against a server on loopback. */
class SpringAiTest {
  // The client is built differently in each generation, and this class is compiled once for both.
  private static final String CLIENT_1 =
      """
      T(org.springframework.ai.openai.OpenAiChatModel).builder()
          .openAiApi(T(org.springframework.ai.openai.api.OpenAiApi).builder().baseUrl('%s').apiKey('unused').build())
          .defaultOptions(T(org.springframework.ai.openai.OpenAiChatOptions).builder().model('some-model').temperature(0.5d).build())
          .retryTemplate(T(org.springframework.retry.support.RetryTemplate).builder().maxAttempts(%s + 1).noBackoff().build())
          .build()
      """;
  private static final String CLIENT_2 =
      """
      T(org.springframework.ai.openai.OpenAiChatModel).builder()
          .options(T(org.springframework.ai.openai.OpenAiChatOptions).builder()
              .baseUrl('%s').apiKey('unused').model('some-model').temperature(0.5d).maxRetries(%s).build())
          .build()
      """;

  record Resolution(@Positive int euros) {}

  private final Shop shop = new Shop();
  private final List<JsonObject> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;

  @AfterEach
  void stop() {
    Optional.ofNullable(server).ifPresent(started -> started.stop(0));
  }

  /** Each reply is a body or the status of an error, and the last is repeated. */
  private Agent agent(int retries, Object... replies) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          Object reply = replies[Math.min(requests.size(), replies.length - 1)];
          requests.add(
              Json.parse(
                      new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8))
                  .asObject());
          byte[] body =
              (reply instanceof Integer ? "{\"error\": {\"message\": \"No.\"}}" : reply.toString())
                  .getBytes(StandardCharsets.UTF_8);
          exchange.getResponseHeaders().set("Content-Type", "application/json");
          exchange.sendResponseHeaders(reply instanceof Integer status ? status : 200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    String client =
        (System.getProperty("expected.boot").startsWith("3") ? CLIENT_1 : CLIENT_2)
            .formatted("http://127.0.0.1:" + server.getAddress().getPort(), retries);
    ChatModel model = new SpelExpressionParser().parseExpression(client).getValue(ChatModel.class);
    return Agent.named("support")
        .model(SpringAi.model("main", model).maxRetries(1))
        .tools(SpringAi.tools(shop));
  }

  private static JsonValue says(String text) {
    return reply(Map.of("role", "assistant", "content", text), "stop");
  }

  private static JsonValue refunds(String finishReason) {
    Object call =
        Map.of(
            "id",
            "c1",
            "type",
            "function",
            "function",
            Map.of("name", "refund", "arguments", "{\"id\": \"A-17\"}"));
    return reply(Map.of("role", "assistant", "tool_calls", List.of(call)), finishReason);
  }

  private static JsonValue reply(Object message, String finishReason) {
    return Json.parse(
            "{\"id\": \"r\", \"object\": \"chat.completion\", \"created\": 1, \"model\": \"some-model\"}")
        .asObject()
        .with(
            "choices",
            List.of(Map.of("index", 0, "message", message, "finish_reason", finishReason)))
        .with("usage", Map.of("prompt_tokens", 100, "completion_tokens", 7, "total_tokens", 107));
  }

  private static Run run(Agent agent) {
    return run(agent.flow().build(), Map.of("prompt", "Refund A-17."), agent);
  }

  private static Run run(Flow flow, Object inputs, Component component) {
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(component).build()) {
      return writ.start(flow, RunId.of("r1"), inputs).await();
    }
  }

  private static Run call(Tool<JsonValue> tool, Object input) {
    return run(
        Flow.builder("one")
            .step("a", tool.name(), step -> step.with(input))
            .output("all", "${{ steps.a.output }}")
            .build(),
        Map.of(),
        tool);
  }

  @Test
  void an_agent_uses_a_chat_model_and_tool_methods() throws IOException {
    Run run =
        run(
            agent(0, refunds("tool_calls"), says("Refunded."))
                .instructions("Be brief.")
                .maxOutputTokens(200));

    assertThatRun(run).succeeded().hasOutput("result", "Refunded.").called("refund", 1);
    assertThat(shop.refunds).containsExactly("A-17");
    assertThat(run.models()).containsEntry("main", "some-model");
    assertThat(run.spent().get(Budget.TOKENS)).isEqualByComparingTo("214");
    JsonObject second = requests.get(1);
    assertThat(second.members())
        .containsEntry("max_tokens", Json.from(200))
        .containsEntry("temperature", Json.parse("0.5"));
    assertThat(second.get("tools").toString()).contains("Pays an order back.");
    assertThat(second.get("messages").asList())
        .extracting(message -> message.asObject().get("role").asText())
        .containsExactly("system", "user", "assistant", "tool");
    assertThat(second.get("messages").asList().get(3).toString())
        .contains("\"tool_call_id\":\"c1\"", "\"content\":\"Refunded A-17\"");
  }

  @Test
  void the_model_executes_no_tool_while_the_gate_waits() throws IOException {
    Agent agent =
        agent(0, refunds("tool_calls"))
            .tools(SpringAi.tool(shop, "refund", EffectKind.ONCE).askWhen(input -> true));

    assertThatRun(run(agent)).waitsFor(Wait.Kind.APPROVAL, "agent");
    assertThat(shop.refunds).isEmpty();
    assertThat(requests).hasSize(1);
  }

  @Test
  void the_output_schema_reaches_the_model() throws IOException {
    assertThatRun(run(agent(0, says("{\"euros\": 40}")).returns(Resolution.class)))
        .hasOutput("result", Map.of("euros", 40));
    assertThat(requests.get(0).toString()).contains("exclusiveMinimum");
  }

  @ParameterizedTest
  @CsvSource({"length,model_truncated", "content_filter,model_refused"})
  void an_unfinished_reply_runs_no_tool(String finishReason, String code) throws IOException {
    assertThatRun(run(agent(0, refunds(finishReason)))).failedWith(new ErrorCode(code));
    assertThat(shop.refunds).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "400,provider_failed,1,0",
    "409,provider_unavailable,2,2",
    "429,provider_unavailable,2,0",
    "503,provider_unavailable,2,0",
    "500,provider_unavailable,2,2"
  })
  void only_a_request_that_may_have_been_processed_counts_as_lost(
      int status, String code, int dispatches, int lost) throws IOException {
    Run run = run(agent(0, status));

    assertThat(run.events()).filteredOn(event -> event.type().equals("effect.lost")).hasSize(lost);
    assertThatRun(run).failedWith(new ErrorCode(code));
    assertThat(run.effects().get(0).dispatches()).isEqualTo(dispatches).isEqualTo(requests.size());
  }

  @Test
  void the_clients_own_retry_stays_inside_one_dispatch_and_repeats_no_tool() throws IOException {
    assertThatRun(run(agent(1, refunds("tool_calls"), 503, says("Refunded."))))
        .succeeded()
        .called("model:main", 2);
    assertThat(requests).hasSize(3);
    assertThat(shop.refunds).hasSize(1);
  }

  @Test
  void a_tool_method_gets_its_call_and_can_say_that_it_did_nothing() {
    Run run = call(SpringAi.tool(shop, "order", EffectKind.READ), Map.of("id", "A-17"));

    assertThatRun(run)
        .hasOutput("all", Map.of("id", "A-17", "key", run.effects().get(0).idempotencyKey()));
    assertThatRun(call(SpringAi.tool(shop, "refund", EffectKind.ONCE), Map.of("id", "closed")))
        .failedWith(ErrorCode.TOOL_FAILED);
    assertThatThrownBy(() -> SpringAi.tool(shop, "refnud", EffectKind.ONCE))
        .hasMessageContaining("It has [order, refund].");
  }

  @Test
  void an_embedding_model_without_usage_is_charged_an_estimate() {
    EmbeddingModel lengths =
        new EmbeddingModel() {
          @Override
          public EmbeddingResponse call(EmbeddingRequest request) {
            return new EmbeddingResponse(
                request.getInstructions().stream()
                    .map(text -> new Embedding(new float[] {text.length(), 0.1f}, 0))
                    .toList());
          }

          @Override
          public float[] embed(Document document) {
            return embed(document.getText());
          }
        };

    Run run =
        call(
            SpringAi.embeddings("embed", "lengths", lengths),
            Map.of("texts", List.of("one", "three")));

    assertThatRun(run).hasOutput("all", Json.parse("{\"vectors\": [[3, 0.1], [5, 0.1]]}"));
    assertThat(run.estimated()).contains(Budget.TOKENS);
  }

  record Count(int times) {}

  @Test
  void arguments_that_cannot_be_bound_put_no_write_in_doubt() {
    Object methods =
        new Object() {
          @org.springframework.ai.tool.annotation.Tool(description = "Repeats.")
          void repeat(int times) {
            shop.refunds.add("method");
          }
        };
    ToolCallback function =
        FunctionToolCallback.builder(
                "repeat",
                (Count count) -> {
                  shop.refunds.add("function");
                  return "done";
                })
            .description("Repeats.")
            .inputType(Count.class)
            .build();

    for (Tool<JsonValue> tool :
        List.of(
            SpringAi.tool(methods, "repeat", EffectKind.ONCE),
            SpringAi.tool(function, EffectKind.ONCE))) {
      Run run = call(tool, Map.of("times", 1L << 40));
      assertThatRun(run).failedWith(ErrorCode.INVALID_INPUT);
      assertThat(run.failure().orElseThrow().message()).contains("do not fit the tool");
    }
    assertThat(shop.refunds).isEmpty();
  }

  @Test
  void a_tool_whose_own_code_fails_to_bind_something_is_in_doubt() {
    ToolCallback inner =
        FunctionToolCallback.builder("inner", (Count count) -> "")
            .description("Counts.")
            .inputType(Count.class)
            .build();
    ToolCallback outer =
        FunctionToolCallback.builder("outer", (Count count) -> inner.call("{\"times\": []}"))
            .description("Writes.")
            .inputType(Count.class)
            .build();

    assertThatRun(call(SpringAi.tool(outer, EffectKind.ONCE), Map.of("times", 1)))
        .waitsFor(Wait.Kind.IN_DOUBT, "a");
  }

  @Test
  void a_failure_that_a_model_may_read_holds_no_text_of_the_clients_exception() throws IOException {
    assertThat(run(agent(0, 400)).failure().orElseThrow().message())
        .contains("Spring AI threw")
        .doesNotContain("No.");
  }
}
