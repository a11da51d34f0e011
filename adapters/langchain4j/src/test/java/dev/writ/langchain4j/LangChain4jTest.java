package dev.writ.langchain4j;

import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.langchain4j.agent.tool.ReturnBehavior;
import dev.langchain4j.agent.tool.ToolSpecifications;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiChatRequestParameters;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.DefaultToolExecutor;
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
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LangChain4jTest {
  private static final String REFUND = "{\"id\": \"A-17\", \"euros\": 40}";

  record Resolution(@Positive int euros) {}

  private final Provider provider = new Provider();
  private final Shop shop = new Shop();

  @AfterEach
  void stop() {
    provider.close();
  }

  private OpenAiChatModel.OpenAiChatModelBuilder openAi() {
    return OpenAiChatModel.builder()
        .baseUrl(provider.url())
        .apiKey("unused")
        .modelName("some-model")
        .maxRetries(0);
  }

  private Agent agent(OpenAiChatModel.OpenAiChatModelBuilder model) {
    return Agent.named("support")
        .model(LangChain4j.model("main", model.build()))
        .tools(LangChain4j.tools(shop));
  }

  private static Run run(Agent agent) {
    return run(agent.flow().build(), Map.of("prompt", "Refund A-17."), agent);
  }

  private static Run run(Flow flow, Object inputs, Component component) {
    try (Writ writ = Writ.builder().store(Store.inMemory()).register(component).build()) {
      return writ.start(flow, RunId.of("r1"), inputs).await();
    }
  }

  @Test
  void an_agent_uses_a_chat_model_and_tool_methods() {
    provider.replies(Provider.calls("refund", REFUND, "tool_calls"), Provider.says("Refunded."));

    Run run = run(agent(openAi()).instructions("Be brief.").maxOutputTokens(200));

    assertThatRun(run).succeeded().hasOutput("result", "Refunded.");
    assertThat(shop.refunds).containsExactly("A-17:40");
    assertThat(run.models()).containsEntry("main", "some-model");
    assertThat(run.spent().get(Budget.TOKENS)).isEqualByComparingTo("214");
    assertThat(run.estimated()).isEmpty();
    JsonObject second = provider.requests.get(1);
    assertThat(second.get("max_tokens").asLong()).isEqualTo(200);
    assertThat(second.get("tools").toString())
        .contains("Pays an order back.", "\"required\":[\"id\",\"euros\"]");
    assertThat(second.get("messages").asList())
        .extracting(message -> message.asObject().get("role").asText())
        .containsExactly("system", "user", "assistant", "tool");
    assertThat(second.get("messages").asList().get(3).toString())
        .contains("\"tool_call_id\":\"c1\"", "\"content\":\"7\"");
  }

  @Test
  void the_output_limit_can_go_in_a_providers_own_parameter() {
    provider.replies(Provider.says("Hello."));

    run(
        agent(openAi())
            .model(
                LangChain4j.model(
                    "main",
                    openAi().build(),
                    tokens ->
                        OpenAiChatRequestParameters.builder()
                            .maxCompletionTokens(tokens)
                            .build())));

    assertThat(provider.requests.get(0).members())
        .containsKey("tools")
        .containsEntry("max_completion_tokens", Json.from(4096))
        .doesNotContainKey("max_tokens");
  }

  @Test
  void schemas_keep_their_constraints_and_reach_the_model_in_the_way_that_it_supports() {
    provider.replies(Provider.says("{\"euros\": 40}"));
    Tool<Resolution> note = Tool.read("case.note", Resolution.class, resolution -> "");

    assertThatRun(run(agent(openAi()).tools(note).returns(Resolution.class))).succeeded();
    assertThatRun(
            run(
                agent(openAi().supportedCapabilities(Capability.RESPONSE_FORMAT_JSON_SCHEMA))
                    .returns(Resolution.class)))
        .succeeded();

    assertThat(provider.requests.get(0).get("tools").toString())
        .contains("case_note", "exclusiveMinimum");
    assertThat(provider.requests.get(0).get("messages").toString()).contains("exclusiveMinimum");
    assertThat(provider.requests.get(1).get("response_format").toString())
        .contains("exclusiveMinimum");
  }

  @Test
  void reasoning_goes_back_to_the_model_and_is_no_part_of_the_answer() {
    JsonObject thought =
        Provider.calls("refund", REFUND, "tool_calls")
            .asObject()
            .get("choices")
            .asList()
            .get(0)
            .asObject()
            .get("message")
            .asObject();
    provider.replies(
        Provider.reply(thought.with("reasoning_content", "It was broken."), "tool_calls"),
        Provider.says("Refunded."));

    assertThatRun(run(agent(openAi().returnThinking(true).sendThinking(true))))
        .hasOutput("result", "Refunded.");
    assertThat(provider.requests.get(1).toString()).contains("It was broken.");
  }

  @ParameterizedTest
  @CsvSource({"length,model_truncated", "content_filter,model_refused"})
  void an_unfinished_reply_runs_no_tool(String finishReason, String code) {
    provider.replies(Provider.calls("refund", REFUND, finishReason));

    assertThatRun(run(agent(openAi()))).failedWith(new ErrorCode(code));
    assertThat(shop.refunds).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "400,provider_failed,1,0",
    "401,provider_failed,1,0",
    "409,provider_unavailable,2,2",
    "429,provider_unavailable,2,0",
    "503,provider_unavailable,2,0",
    "500,provider_unavailable,2,2"
  })
  void only_a_request_that_may_have_been_processed_counts_as_lost(
      int status, String code, int dispatches, int lost) {
    provider.replies(status);

    Run run =
        run(
            Agent.named("support")
                .model(LangChain4j.model("main", openAi().build()).maxRetries(1)));

    assertThat(run.events()).filteredOn(event -> event.type().equals("effect.lost")).hasSize(lost);
    assertThatRun(run).failedWith(new ErrorCode(code));
    assertThat(run.effects().get(0).dispatches())
        .isEqualTo(dispatches)
        .isEqualTo(provider.requests.size());
  }

  @Test
  void the_clients_own_retry_stays_inside_one_dispatch_and_repeats_no_tool() {
    provider.replies(
        Provider.calls("refund", REFUND, "tool_calls"), 503, Provider.says("Refunded."));

    assertThatRun(run(agent(openAi().maxRetries(1)))).succeeded().called("model:main", 2);
    assertThat(provider.requests).hasSize(3);
    assertThat(shop.refunds).hasSize(1);
  }

  @Test
  void a_tool_method_gets_its_call_and_gives_json_to_a_flow() {
    Flow flow =
        Flow.builder("find")
            .step("a", "order", step -> step.with("id", "A-17"))
            .output("euros", "${{ steps.a.output.euros }}")
            .build();

    Run run = run(flow, Map.of(), LangChain4j.tool(shop, "order", EffectKind.READ));

    assertThatRun(run).hasOutput("euros", 40);
    assertThat(shop.keys).containsExactly(run.effects().get(0).idempotencyKey());
  }

  @ParameterizedTest
  @CsvSource({"closed,40,tool_failed", "A-17,99999999999,invalid_input"})
  void a_method_that_did_nothing_leaves_no_doubt(String id, long euros, String code) {
    Flow flow =
        Flow.builder("pay")
            .step("a", "refund", step -> step.with("id", id).with("euros", euros))
            .build();

    assertThatRun(run(flow, Map.of(), LangChain4j.tools(shop))).failedWith(new ErrorCode(code));
    assertThat(shop.refunds).isEmpty();
  }

  @Test
  void a_tool_that_cannot_be_imported_says_why() {
    Object immediate =
        new Object() {
          @dev.langchain4j.agent.tool.Tool(returnBehavior = ReturnBehavior.IMMEDIATE)
          void stop() {}
        };

    assertThatThrownBy(() -> LangChain4j.tool(shop, "refnud", EffectKind.ONCE))
        .hasMessageContaining("It has [order, refund].");
    assertThatThrownBy(() -> LangChain4j.tools(immediate))
        .hasMessageContaining("stop has a returnBehavior");
  }

  @Test
  void an_embedding_model_is_a_read_that_is_charged_its_usage() {
    provider.replies(
        "{\"data\": [{\"index\": 0, \"embedding\": [0.1, -2]}], \"usage\": {\"prompt_tokens\": 3, \"total_tokens\": 3}}");
    Tool<JsonValue> embed =
        LangChain4j.embeddings(
            "embed",
            OpenAiEmbeddingModel.builder()
                .baseUrl(provider.url())
                .apiKey("unused")
                .modelName("small")
                .build());
    Function<List<String>, Run> embedding =
        texts ->
            run(
                Flow.builder("embed")
                    .step("a", "embed", step -> step.with("texts", texts))
                    .output("all", "${{ steps.a.output.vectors }}")
                    .build(),
                Map.of(),
                embed);

    Run run = embedding.apply(List.of("one"));

    assertThatRun(run).hasOutput("all", Json.parse("[[0.1, -2]]"));
    assertThat(run.spent().get(Budget.TOKENS)).isEqualByComparingTo("3");
    assertThatRun(embedding.apply(List.of("one", "two"))).failedWith(ErrorCode.PROVIDER_FAILED);
  }

  static final class Till {
    @dev.langchain4j.agent.tool.Tool
    void pay(int euros) {
      throw new IllegalStateException("Duplicate row for 12 Elm Street");
    }
  }

  /**
   * With LangChain4j's plain executor, which neither wraps errors of binding nor lets a method's
   * out.
   */
  private static Run pay(long euros) throws NoSuchMethodException {
    Method method = Till.class.getDeclaredMethod("pay", int.class);
    Tool<JsonValue> tool =
        LangChain4j.tool(
            AiServiceTool.builder()
                .toolSpecification(ToolSpecifications.toolSpecificationFrom(method))
                .toolExecutor(new DefaultToolExecutor(new Till(), method))
                .build(),
            EffectKind.ONCE);
    return run(
        Flow.builder("one").step("a", "pay", step -> step.with("euros", euros)).build(),
        Map.of(),
        tool);
  }

  @Test
  void an_exception_that_the_executor_swallows_is_a_doubt_and_no_message_for_the_model()
      throws NoSuchMethodException {
    assertThatRun(pay(1)).waitsFor(Wait.Kind.IN_DOUBT, "a");
  }

  @Test
  void arguments_that_the_plain_executor_cannot_bind_put_no_write_in_doubt()
      throws NoSuchMethodException {
    assertThatRun(pay(1L << 40)).failedWith(ErrorCode.INVALID_INPUT);
  }

  @Test
  void a_failure_that_a_model_may_read_holds_no_text_of_the_clients_exception() {
    provider.replies(400);

    assertThat(run(agent(openAi())).failure().orElseThrow().message())
        .contains("LangChain4j threw")
        .doesNotContain("No.");
  }
}
