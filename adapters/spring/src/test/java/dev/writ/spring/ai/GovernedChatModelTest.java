package dev.writ.spring.ai;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static dev.writ.testkit.WritAssertions.assertThatRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.ScriptedModel;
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
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.MimeTypeUtils;

class GovernedChatModelTest {
  private static final RunId ID = RunId.of("r1");
  private static final Flow FLOW =
      Flow.builder("help")
          .step("a", "assist", step -> step.with("Help."))
          .output("answer", "${{ steps.a.output }}")
          .build();

  record Resolution(int euros) {}

  private final Shop shop = new Shop();
  private final Store store = Store.inMemory();
  private final Tool<JsonValue> refund = SpringAi.tool(shop, "refund", EffectKind.ONCE);

  private static Model refunding(String... ids) {
    List<?> calls =
        Stream.of(ids).map(id -> Map.of("name", "refund", "arguments", Map.of("id", id))).toList();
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

  private static ChatClient.ChatClientRequestSpec prompt(GovernedChatModel governed) {
    return ChatClient.create(governed).prompt().system("Settle the complaint.").user("Broken.");
  }

  private static Object plain(GovernedChatModel governed) {
    return withTools(governed).call().content();
  }

  @SuppressWarnings("removal")
  private static ChatClient.ChatClientRequestSpec withTools(GovernedChatModel governed) {
    return System.getProperty("expected.boot").startsWith("3")
        ? prompt(governed).toolCallbacks(governed.tools())
        : prompt(governed).tools(governed.tools());
  }

  /** As a retry template does that takes any throwable for a passing fault. */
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

  static Stream<Function<GovernedChatModel, Object>> clients() {
    return Stream.of(GovernedChatModelTest::plain, GovernedChatModelTest::stubborn);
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

  @ParameterizedTest
  @MethodSource("clients")
  void an_approval_holds_the_client_across_a_restart_and_the_run_replays(
      Function<GovernedChatModel, Object> client) {
    Step<String> step =
        step(
            refunding("small", "large"),
            refund.askWhen(input -> input.toString().contains("large")),
            client);

    assertThatRun(start(step)).waitsFor(Wait.Kind.APPROVAL, "a").called("model:main", 1);
    assertThat(shop.refunds).containsExactly("small");
    Run run = host(step, writ -> writ.approve("r1", "lead"));

    assertThatRun(run).hasOutput("answer", "Done.").called("model:main", 2);
    assertThatReplay(run).against(step).isAcceptable();
    assertThat(shop.refunds).containsExactly("small", "large");
  }

  @ParameterizedTest
  @MethodSource("clients")
  void a_write_in_doubt_is_neither_shown_to_the_model_nor_repeated(
      Function<GovernedChatModel, Object> client) {
    Step<String> step = step(refunding("flaky", "closed"), refund, client);

    assertThatRun(start(step)).waitsFor(Wait.Kind.IN_DOUBT, "a").called("model:main", 1);
    Run run = host(step, writ -> writ.reconcile("r1", Reconciliation.applied("Found"), "lead", ""));

    assertThat(ModelRequest.fromJson(run.effects().get(3).input()).messages())
        .extracting(Message::text)
        .containsExactly("Broken.", "", "Found", "tool_failed: That account is closed.");
    assertThat(shop.refunds).containsExactly("flaky");
  }

  @Test
  void an_entity_is_read_with_springs_own_schema_library_beside_writs() {
    Step<String> step =
        step(
            ScriptedModel.of("main", List.of("{\"euros\": 40}")),
            refund,
            governed -> prompt(governed).call().entity(Resolution.class));

    assertThatRun(start(step.returns(Resolution.class))).hasOutput("answer", Map.of("euros", 40));
  }

  @Test
  void a_tool_that_was_not_offered_is_not_looked_up() {
    assertThatRun(
            start(step(refunding("a"), refund, governed -> prompt(governed).call().content())))
        .failedWith(ErrorCode.NOT_FOUND);
    assertThat(shop.refunds).isEmpty();
  }

  @Test
  @EnabledIfSystemProperty(named = "expected.boot", matches = "3.*")
  void a_tool_that_is_only_named_is_refused() {
    Function<GovernedChatModel, Object> naming =
        governed ->
            new SpelExpressionParser()
                .parseExpression("toolNames('refund').call().content()")
                .getValue(prompt(governed));

    assertThatRun(start(step(refunding("a"), refund, naming)))
        .failedWith(ErrorCode.INVALID_USE)
        .called("model:main", 0);
  }

  @Test
  void signed_reasoning_survives_the_client() {
    Message signed =
        Message.assistant("", List.of(new RequestedCall("c", "refund", "{\"id\": \"a\"}")))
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

  static Stream<Function<GovernedChatModel, Object>> ungovernable() {
    return Stream.of(
        governed -> prompt(governed).tools(new Shop()).call().content(),
        governed -> withTools(governed).toolContext(Map.of("user", "ada")).call().content(),
        governed ->
            prompt(governed)
                .user(
                    user ->
                        user.text("See")
                            .media(MimeTypeUtils.IMAGE_PNG, new ByteArrayResource(new byte[1])))
                .call()
                .content(),
        governed ->
            governed.call(
                new Prompt("Hi", ToolCallingChatOptions.builder().temperature(0.2).build())));
  }

  @ParameterizedTest
  @MethodSource("ungovernable")
  void what_would_escape_the_gate_or_the_journal_is_refused(
      Function<GovernedChatModel, Object> client) {
    assertThatRun(start(step(refunding("a"), refund, client)))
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
                    step(refunding("a", "b"), SpringAi.tools(world), GovernedChatModelTest::plain)),
            world -> world.refunds)
        .verify();
  }
}
