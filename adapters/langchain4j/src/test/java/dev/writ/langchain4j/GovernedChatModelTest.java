package dev.writ.langchain4j;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.guardrail.OutputGuardrail;
import dev.langchain4j.guardrail.OutputGuardrailResult;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.SystemMessage;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.testkit.CrashSweep;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GovernedChatModelTest {
  private static final RunId ID = RunId.of("r1");
  private static final Flow FLOW =
      Flow.builder("help")
          .concurrency(2)
          .step("a", "assist", step -> step.with("Help."))
          .output("answer", "${{ steps.a.output }}")
          .build();

  interface Assistant {
    @SystemMessage("Settle the complaint.")
    String chat(String complaint);
  }

  private final Shop shop = new Shop();
  private final Store store = Store.inMemory();
  private final Tool<JsonValue> refund = LangChain4j.tool(shop, "refund", EffectKind.ONCE);

  private static Model refunding(String... ids) {
    List<?> calls =
        Stream.of(ids)
            .map(id -> Map.of("name", "refund", "arguments", Map.of("id", id, "euros", 40)))
            .toList();
    return ScriptedModel.of("main", List.of(Map.of("calls", calls), "Done."));
  }

  private static Step<String> step(
      Model model, Component tools, Function<GovernedChatModel, Object> code) {
    return Step.of(
            "assist",
            String.class,
            (unused, context) -> code.apply(GovernedChatModel.of(context, model, tools)))
        .tools(model, tools);
  }

  private static AiServices<Assistant> service(GovernedChatModel governed) {
    return AiServices.builder(Assistant.class).chatModel(governed).tools(governed.tools());
  }

  private static Object plain(GovernedChatModel governed) {
    return service(governed)
        .chatMemory(MessageWindowChatMemory.withMaxMessages(20))
        .build()
        .chat("Broken.");
  }

  private static Object concurrent(GovernedChatModel governed) {
    return service(governed.callsTogether()).executeToolsConcurrently().build().chat("Broken.");
  }

  /** This one catches the unwinding, in a future, and goes on to the next call. */
  private static Object inFutures(GovernedChatModel governed) {
    return service(governed).executeToolsConcurrently(Runnable::run).build().chat("Broken.");
  }

  private static Object stubborn(GovernedChatModel governed) {
    for (int attempt = 0; attempt < 3; attempt++) {
      try {
        return plain(governed);
      } catch (Throwable retried) {
        continue;
      }
    }
    return "Gave up.";
  }

  static Stream<Function<GovernedChatModel, Object>> services() {
    return Stream.of(
        GovernedChatModelTest::plain,
        GovernedChatModelTest::concurrent,
        GovernedChatModelTest::inFutures,
        GovernedChatModelTest::stubborn);
  }

  /** Each use is a runtime of its own, so there is a restart between any two. */
  private Run host(Step<String> step, Function<Writ, Run> action) {
    try (Writ writ = Writ.builder().store(store).register(step).build()) {
      return action.apply(writ).await();
    }
  }

  private Run start(Step<String> step) {
    return host(step, writ -> writ.start(FLOW, ID, Map.of()));
  }

  @Test
  void a_service_is_asked_only_about_a_traced_argument_that_is_not_trusted() {
    Step<String> step =
        step(
            refunding("A-17", "B-2"),
            refund.traces("input.id", "orders"),
            GovernedChatModelTest::plain);
    Flow flow =
        Flow.builder("help")
            .input("order", String.class)
            .policy(Policy.builder().trust("orders", "inputs.order").build())
            .step("a", "assist", a -> a.with("Help."))
            .build();

    Run run = host(step, writ -> writ.start(flow, ID, Map.of("order", "A-17")));

    assertThat(shop.refunds).containsExactly("A-17:40");
    assertThat(run.approvals().get(0).reason()).contains("\"B-2\" is not in 'orders'");
  }

  @ParameterizedTest
  @MethodSource("services")
  void an_approval_holds_the_service_across_a_restart_and_the_run_replays(
      Function<GovernedChatModel, Object> service) {
    Step<String> step =
        step(
            refunding("small", "large"),
            refund.askWhen(input -> input.toString().contains("large")),
            service);

    assertThatRun(start(step)).waitsFor(Wait.Kind.APPROVAL, "a").called("model:main", 1);
    assertThat(shop.refunds).containsExactly("small:40");
    Run run = host(step, writ -> writ.approve("r1", "lead"));

    assertThatRun(run).hasOutput("answer", "Done.").called("model:main", 2);
    assertThatReplay(run).against(step).isAcceptable();
    assertThat(shop.refunds).containsExactly("small:40", "large:40");
  }

  @ParameterizedTest
  @MethodSource("services")
  void a_write_in_doubt_is_neither_shown_to_the_model_nor_repeated(
      Function<GovernedChatModel, Object> service) {
    Step<String> step = step(refunding("flaky", "other"), refund, service);

    assertThatRun(start(step)).waitsFor(Wait.Kind.IN_DOUBT, "a").called("model:main", 1);
    Run run = host(step, writ -> writ.reconcile("r1", Reconciliation.applied("8"), "lead", ""));

    assertThatRun(run).hasOutput("answer", "Done.");
    assertThat(run.effects().get(3).input().toString()).doesNotContain("hung up");
    assertThat(shop.refunds).containsExactlyInAnyOrder("flaky:40", "other:40");
  }

  @Test
  void a_refused_call_reaches_the_model_as_an_error() {
    Step<String> step =
        step(refunding("large"), refund.askWhen(input -> true), GovernedChatModelTest::plain);
    start(step);

    ModelRequest last =
        ModelRequest.fromJson(
            host(step, writ -> writ.deny("r1", "lead", "Too much.")).effects().get(2).input());

    assertThat(last.instructions()).isEqualTo("Settle the complaint.");
    assertThat(last.messages().get(2).isError()).isTrue();
    assertThat(last.messages().get(2).text()).contains("approval_denied");
    assertThat(shop.refunds).isEmpty();
  }

  @Test
  void calls_made_together_overlap() {
    CyclicBarrier both = new CyclicBarrier(2);
    Tool<JsonValue> meeting =
        Tool.once("refund", JsonValue.class, input -> both.await(1, TimeUnit.MINUTES));

    assertThatRun(start(step(refunding("a", "b"), meeting, GovernedChatModelTest::concurrent)))
        .succeeded()
        .called("refund", 2);
  }

  @Test
  void other_threads_fail_the_step_unless_calls_are_made_together() {
    Run run =
        start(
            step(
                refunding("a", "b"),
                refund,
                governed -> service(governed).executeToolsConcurrently().build().chat("Broken.")));

    assertThatRun(run).failedWith(ErrorCode.INVALID_USE).called("model:main", 1);
    assertThat(run.failure().orElseThrow().message()).contains("callsTogether");
    assertThat(shop.refunds).isEmpty();
  }

  @Test
  void a_tool_that_the_service_would_execute_itself_is_refused() {
    Run run =
        start(
            step(
                refunding("a"),
                LangChain4j.tools(shop),
                governed ->
                    AiServices.builder(Assistant.class)
                        .chatModel(governed)
                        .tools(shop)
                        .build()
                        .chat("Broken.")));

    assertThatRun(run).failedWith(ErrorCode.INVALID_USE).called("model:main", 0);
    assertThat(run.failure().orElseThrow().message()).contains("outside the gate");
  }

  @Test
  void a_guardrails_retries_are_calls_that_the_budget_counts() {
    OutputGuardrail never =
        new OutputGuardrail() {
          @Override
          public OutputGuardrailResult validate(AiMessage answer) {
            return retry("Not good enough.");
          }
        };
    Model model = ScriptedModel.of("main", request -> Message.assistant("Done.", List.of()));
    Step<String> step =
        step(
            model,
            refund,
            governed -> service(governed).outputGuardrails(never).build().chat("Broken."));
    Flow frugal =
        Flow.builder("help")
            .budget(Budget.unlimited().limit(Budget.MODEL_CALLS, 1))
            .step("a", "assist", with -> with.with("Help."))
            .build();

    assertThatRun(host(step, writ -> writ.start(frugal, ID, Map.of())))
        .waitsFor(Wait.Kind.BUDGET, "a")
        .called("model:main", 1);
  }

  @Test
  void signed_reasoning_survives_the_service() {
    Message signed =
        Message.assistant(
                "", List.of(new RequestedCall("c", "refund", "{\"id\": \"a\", \"euros\": 1}")))
            .raw("own", "signature");
    Model model =
        ScriptedModel.of(
            "main",
            request ->
                request.messages().size() == 1
                    ? signed
                    : Message.assistant(
                        request.messages().get(1).raw("own").orElse("lost"), List.of()));

    assertThatRun(start(step(model, refund, GovernedChatModelTest::plain)))
        .hasOutput("answer", "signature");
  }

  static Stream<ChatRequest> unrecordable() {
    return Stream.of(
        ChatRequest.builder().messages(UserMessage.from("Hi")).temperature(0.2).build(),
        ChatRequest.builder()
            .messages(UserMessage.from(ImageContent.from("AAAA", "image/png")))
            .build());
  }

  @ParameterizedTest
  @MethodSource("unrecordable")
  void what_cannot_be_recorded_is_refused(ChatRequest request) {
    assertThatRun(start(step(refunding("a"), refund, governed -> governed.chat(request))))
        .failedWith(ErrorCode.INVALID_USE)
        .called("model:main", 0);
  }

  @Test
  void a_crash_at_any_commit_repeats_nothing() {
    CrashSweep.of(
            RunRequest.of(FLOW, ID),
            Shop::new,
            (world, host) ->
                host.register(
                    step(
                        refunding("a", "b"),
                        LangChain4j.tools(world),
                        GovernedChatModelTest::plain)),
            world -> world.refunds)
        .verify();
  }
}
