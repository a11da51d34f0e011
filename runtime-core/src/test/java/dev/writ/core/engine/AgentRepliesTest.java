package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.pay;
import static dev.writ.core.engine.Script.says;
import static dev.writ.core.engine.Script.then;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.RunRequest;
import dev.writ.error.ErrorCode;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelReply;
import dev.writ.model.RequestedCall;
import dev.writ.model.Usage;
import dev.writ.replay.Envelope;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgentRepliesTest extends AgentFixture {
  @Test
  void a_reply_that_is_not_whole_runs_no_tool_and_is_charged() {
    Map<ErrorCode, UnaryOperator<ModelReply>> cases =
        Map.of(
            ErrorCode.MODEL_TRUNCATED, reply -> reply.usage(Usage.of(100, 4096)),
            ErrorCode.MODEL_REFUSED, reply -> reply.stop(ModelReply.Stop.REFUSED, "content_filter"),
            ErrorCode.PROVIDER_FAILED, reply -> reply.stop(ModelReply.Stop.FAILED, "novel_reason"));

    cases.forEach(
        (code, change) -> {
          Agent agent = new Script(then(calls(pay("1", "ana", 5)), change)).agent(ledger.tool());
          Run run = reopen(agent).start(agent, RunId.of(code.code()), "Help").await();

          assertEnded(run, RunStatus.FAILED, code);
          assertThat(run.spent().get("inputTokens")).isEqualTo("100");
        });
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_stream_reaches_listeners_live_and_a_cut_off_one_is_no_answer() {
    List<String> heard = new CopyOnWriteArrayList<>();
    Script model =
        new Script(
            (request, call) -> {
              IntStream.range(0, 2000).forEach(i -> call.progress("word "));
              throw new ProtocolException("The stream ended early");
            });
    Agent agent = model.agent();

    Run run =
        open(builder ->
                builder
                    .register(agent)
                    .progressListener(
                        progress -> heard.add(progress.effect().dispatches() + progress.text())))
            .start(agent, ID, "Help")
            .await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.PROVIDER_UNAVAILABLE);
    assertThat(heard).hasSize(6000).containsOnly("1word ", "2word ", "3word ");
    assertThat(run.events())
        .filteredOn(event -> event.type().equals("effect.progress"))
        .hasSize(12)
        .allMatch(event -> event.data().byteSize() < 700);
    assertThat(run.spent().get("outputTokens")).isEqualByComparingTo("12288");
    assertThat(run.estimated()).contains("outputTokens");
  }

  @Test
  void a_lost_reply_is_held_in_doubt_where_the_model_says_so() {
    Script model =
        new Script(
            (request, call) -> {
              throw new IOException("Reset");
            });

    assertThat(run(Agent.named("clerk").model(Model.of("main", model).doubtLostReplies())).doubts())
        .hasSize(1);
    assertThat(model.requests).hasSize(1);
  }

  @Test
  void fallbacks_take_over_on_an_outage_and_a_refusal_and_the_run_records_it() {
    Script down =
        new Script(
            (request, call) -> {
              throw ToolException.unavailable("Overloaded", Duration.ofMinutes(2))
                  .withCode(ErrorCode.PROVIDER_UNAVAILABLE);
            });
    Script shy = new Script(then(says(""), reply -> reply.stop(ModelReply.Stop.REFUSED, "")));
    Agent agent =
        down.agent(order)
            .fallback(
                Model.of("second", shy),
                Model.of("third", new Script(calls(lookUp("1")), says("Done"))));

    Run run = run(agent);

    assertSucceeded(run);
    assertThat(run.effects())
        .extracting(Effect::tool)
        .containsExactly("model:main", "model:second", "model:third", "shop.order", "model:third");
    assertThat(run.effects().get(2).input().asObject().get("takesOverBecause").asText())
        .isEqualTo("second: model_refused");
    assertThat(run.spent())
        .containsEntry("turns", BigDecimal.valueOf(2))
        .containsEntry("modelCalls", BigDecimal.valueOf(4));
    assertReplays(run, agent);
  }

  @Test
  void a_bad_answer_is_sent_back_a_bounded_number_of_times() {
    Script model =
        new Script(
            says("Sure!"),
            says("{\"summary\":\" \",\"refunded\":false}"),
            says("{\"summary\":\"No\",\"refunded\":false}"));
    Agent agent = model.agent().returns(Resolution.class);
    Agent strict = agent.maxCorrections(1);

    assertSucceeded(run(agent));
    assertThat(model.requests.get(2).messages().get(4).text())
        .contains("summary: must not be blank");
    assertEnded(
        reopen(strict).start(strict, RunId.of("r2"), "Help").await(),
        RunStatus.FAILED,
        ErrorCode.INVALID_OUTPUT);
  }

  @Test
  void default_settings_end_a_model_that_calls_tools_for_ever() {
    Script model = new Script(calls(lookUp("1")));

    assertEnded(run(model.agent(order)), RunStatus.FAILED, ErrorCode.MAX_TURNS);
    assertThat(model.requests).hasSize(16);
  }

  @Test
  void calls_and_results_stay_or_go_together_in_a_window() {
    Script model =
        new Script(
            calls(
                IntStream.range(0, 40)
                    .mapToObj(i -> lookUp("c" + i))
                    .toArray(RequestedCall[]::new)),
            calls(lookUp("last")),
            says("Done"));

    assertSucceeded(run(model.agent(order).maxMessages(35)));

    assertThat(model.requests.get(1).messages()).hasSize(42);
    assertThat(model.requests.get(2).messages())
        .extracting(Message::role)
        .containsExactly(Message.Role.USER, Message.Role.ASSISTANT, Message.Role.TOOL);
  }

  @Test
  void a_later_run_continues_a_conversation_if_it_fits_the_window() {
    Script model =
        new Script(
            then(
                calls(lookUp("1")),
                reply -> ModelReply.of(reply.message().raw("script", "{\"z\":1.0,\"a\":2}"))),
            says("First"),
            says("Second"));
    Agent agent = model.agent(order);
    Agent small = agent.model(Model.of("main", model).contextWindow(4100));
    Run first = run(agent);

    Run second =
        reopen(agent)
            .start(RunRequest.of(agent, RunId.of("r2"), "And now?").continuing(first))
            .await();

    assertThat(second.outputs().get("result").asText()).isEqualTo("Second");
    assertThat(second.conversation().items()).hasSize(6);
    assertThat(model.requests.get(2).messages().get(1).raw("script"))
        .contains("{\"z\":1.0,\"a\":2}");
    assertEnded(
        reopen(small)
            .start(RunRequest.of(small, RunId.of("r3"), "More").continuing(second))
            .await(),
        RunStatus.FAILED,
        ErrorCode.CONTEXT_OVERFLOW);
    Map<String, Object> unpaired =
        Map.of("prompt", "More", "messages", first.conversation().items().subList(0, 2));
    assertEnded(
            reopen(agent).start(agent.flow().build(), RunId.of("r4"), unpaired).await(),
            RunStatus.FAILED,
            ErrorCode.INVALID_INPUT)
        .contains("messages[1]");
  }

  @Test
  @Tag("slow")
  void stored_history_is_a_small_multiple_of_the_unique_data() {
    Tool<String> page =
        Tool.read(
            "shop.order", String.class, id -> (reads.incrementAndGet() + 1000 + " ").repeat(1000));
    Script.Turn[] turns =
        IntStream.rangeClosed(0, 100)
            .mapToObj(i -> i < 100 ? calls(lookUp("c" + i)) : says("Done"))
            .toArray(Script.Turn[]::new);

    assertSucceeded(
        run(
            Agent.named("clerk")
                .model(Model.of("main", new Script(turns)).contextWindow(1_000_000))
                .tools(page)
                .instructions("policy ".repeat(115_000))
                .maxTurns(101)));

    long stored =
        store.journal().read(Tenant.DEFAULT, ID).stream()
            .mapToLong(entry -> entry.body().length())
            .sum();
    assertThat(stored).isBetween(1_300_000L, 1_900_000L);
  }

  @Test
  void one_changed_word_or_tool_description_fails_replay() {
    Agent agent =
        new Script(calls(lookUp("1")), says("Done"))
            .agent(order)
            .instructions("Refund only what was paid.");
    Envelope envelope = envelope(run(agent));

    assertThat(envelope.replay(agent.instructions("Refund only what was asked.")).differences())
        .singleElement()
        .asString()
        .contains(
            "step agent", "calls['model:main#1'].input.instructions", "was paid", "was asked");
    assertThat(envelope.replay(agent.tools(order.description("Finds it"))).differences())
        .singleElement()
        .asString()
        .contains("input.tools[0].description");
    assertThat(
            envelope
                .replay(agent.tools(Tool.read("shop.order", Integer.class, id -> id)))
                .differences())
        .singleElement()
        .asString()
        .contains("input.type", "string", "integer");
  }

  @Test
  void a_dry_run_asks_no_model() {
    Script model = new Script(says("Never"));
    Agent agent = model.agent(order).returns(Resolution.class);

    Run run = open(agent).start(RunRequest.of(agent, ID, "Help").mode(RunMode.DRY_RUN)).await();

    assertThat(run.outputs().get("result").as(Resolution.class).summary()).isEqualTo("simulated");
    assertThat(run.simulatedOutputs()).containsExactly("result");
    assertThat(model.requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " \n", "\u200b"})
  void an_answer_with_no_text_is_sent_back(String nothing) {
    Script model = new Script(calls(lookUp("1")), says(nothing), says("It has shipped."));
    Agent agent = model.agent(order);

    Run run = run(agent);

    assertThat(run.outputs().get("result").asText()).isEqualTo("It has shipped.");
    assertThat(model.requests.get(2).messages())
        .as("providers refuse an empty message")
        .noneMatch(message -> message.text().equals(nothing) && message.calls().isEmpty());
    assertReplays(run, agent);
  }

  @Test
  void an_agent_that_never_says_anything_fails() {
    Script model = new Script(says(""));

    assertEnded(run(model.agent().maxCorrections(1)), RunStatus.FAILED, ErrorCode.INVALID_OUTPUT)
        .contains("no text");
    assertThat(model.requests).hasSize(2);
  }
}
