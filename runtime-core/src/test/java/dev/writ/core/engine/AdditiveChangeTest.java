package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.writ.Derivation;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelRequest;
import dev.writ.model.RequestedCall;
import dev.writ.model.Turns;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A tool or a Java step gains something while a run waits for an approval. */
class AdditiveChangeTest extends AgentFixture {
  record Noted(
      @NotBlank @JsonPropertyDescription("The payee.") String to,
      BigDecimal amount,
      Optional<String> note) {}

  record Defaulted(@NotBlank String to, @Positive BigDecimal amount, @Nullable String note) {
    Defaulted {
      note = note == null ? "none" : note;
    }
  }

  record Receipt(int row, String bank) {}

  record Found(String name) {}

  record FoundMore(String name, String tier) {}

  private final List<Object> paid = new CopyOnWriteArrayList<>();
  private final Tool<Noted> noted = today(Noted.class);
  private final Tool<Defaulted> defaulted = today(Defaulted.class);

  private <I> Tool<I> today(Class<I> input) {
    return Tool.once(
            "pay",
            input,
            (payment, call) -> {
              paid.add(payment);
              ledger.keys.add(call.idempotencyKey());
              return new Receipt(1, "north");
            })
        .returns(Receipt.class)
        .askWhen(payment -> true);
  }

  private Run approve(Run waiting, Component... components) {
    return reopen(components).approve(onlyWait(waiting), "lead").await();
  }

  @Test
  void an_approved_call_goes_out_as_recorded_to_a_tool_with_more_fields() {
    Run waiting = run(open(asking.resolver((input, authority, pinned) -> input)), PAY);
    Tool<?> resolving = noted.resolver((input, authority, pinned) -> input);

    Run run = approve(waiting, resolving);

    assertSucceeded(run);
    assertThat(paid).containsExactly(new Noted("ana", new BigDecimal("50"), Optional.empty()));
    assertThat(run.effects().get(0).input()).isEqualTo(waiting.effects().get(0).input());
    assertReplays(run, resolving);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void a_java_step_repeats_its_call_with_the_wider_record_under_the_same_key(boolean fillsIn) {
    BigDecimal five = new BigDecimal("5");
    Run waiting =
        run(
            open(
                work((input, context) -> context.call(asking, Ledger.payment("ana", "5")), asking)),
            WORK);
    Step<?> step =
        fillsIn
            ? work(
                (input, context) -> context.call(defaulted, new Defaulted("ana", five, null)),
                defaulted,
                order)
            : work(
                (input, context) -> context.call(noted, new Noted("ana", five, Optional.empty())),
                noted,
                order);

    Run run = approve(waiting, step);

    assertSucceeded(run);
    assertThat(ledger.keys).containsExactly(waiting.effects().get(0).idempotencyKey());
    assertThat(envelope(run).replay(step).differences()).isEmpty();
  }

  @Test
  void a_java_step_that_sets_the_new_field_of_an_approved_call_is_blocked() {
    Run waiting =
        run(
            open(
                work((input, context) -> context.call(asking, Ledger.payment("ana", "5")), asking)),
            WORK);
    Noted other = new Noted("ana", new BigDecimal("5"), Optional.of("twice"));

    assertEnded(
            approve(waiting, work((input, context) -> context.call(noted, other), noted)),
            RunStatus.BLOCKED,
            ErrorCode.STEP_DIVERGED)
        .contains("input.note");
    assertThat(paid).isEmpty();
  }

  @Test
  void a_model_goes_on_seeing_the_pinned_tool_and_a_replay_names_what_a_new_run_would_see() {
    Script model = new Script(calls(Script.pay("1", "ana", 5)), says("Done"));
    Run waiting = run(model.agent(asking));

    Run run = approve(waiting, model.agent(noted.description("New words.")));

    assertSucceeded(run);
    assertThat(model.requests.get(1).tools()).isEqualTo(model.requests.get(0).tools());
    Replay added = envelope(run).replay(model.agent(defaulted));
    assertThat(added.verdict()).isEqualTo(Verdict.ACCEPTABLE_WITH_WARNINGS);
    assertThat(added.warnings()).singleElement().asString().contains("properties.note");
    assertThat(envelope(run).replay(model.agent(noted)).verdict()).isEqualTo(Verdict.UNACCEPTABLE);
  }

  @Test
  void a_model_keeps_the_result_that_it_was_shown_of_a_java_step() {
    Script model =
        new Script(
            calls(new RequestedCall("0", "find", "{\"name\":\"ana\"}")),
            calls(Script.pay("1", "ana", 5)),
            says("Done"));
    Run waiting =
        run(
            model.agent(
                asking, Step.of("find", Found.class, (who, context) -> who).returns(Found.class)));
    Step<?> more =
        Step.of("find", Found.class, (who, context) -> new FoundMore(who.name(), "gold"))
            .returns(FoundMore.class);

    assertSucceeded(approve(waiting, model.agent(asking, more)));
    assertThat(model.lastResults().get(0).text()).isEqualTo("{\"name\":\"ana\"}");
  }

  @Test
  void a_loop_of_the_hosts_is_not_given_a_further_tool_in_an_older_run() {
    Script script = new Script(calls(Script.pay("1", "ana", 5)));
    Model model = Model.of("main", script);
    Function<Component[], Step<?>> loop =
        tools ->
            Step.of(
                    "work",
                    JsonValue.class,
                    (input, context) -> {
                      Turns turns = Turns.of(context, tools);
                      ModelRequest request =
                          ModelRequest.of(List.of(Message.user("Hi")), 99).tools(turns.tools());
                      turns.answer(turns.ask(model, request).message().calls());
                      return turns.tools().size();
                    })
                .tools(tools);
    Run waiting = run(open(loop.apply(new Component[] {model, asking})), WORK);

    Run run = approve(waiting, loop.apply(new Component[] {model, order, asking}));

    assertThat(run.outputs().get("result")).as("%s", run).hasToString("1");
  }

  @Test
  void a_step_that_calls_a_tool_which_its_run_never_had_is_blocked_and_not_failed() {
    Ledger.Payment payment = Ledger.payment("ana", "5");
    Step<?> before = work((input, context) -> context.call(asking, payment), asking);
    Step<?> after =
        work(
            (input, context) -> List.of(context.call(asking, payment), context.call(order, "A")),
            asking,
            order);

    assertEnded(approve(run(open(before), WORK), after), RunStatus.BLOCKED, ErrorCode.TOOL_CHANGED)
        .contains("shop.order");
    assertSucceeded(reopen(after.version("2"), Component.previous(before)).resume(ID).await());
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void another_kind_or_other_actions_still_block() {
    Run waiting = run(open(asking), PAY);
    assertEnded(approve(waiting, noted.actions("money")), RunStatus.BLOCKED, ErrorCode.TOOL_CHANGED)
        .contains("actions");
    assertEnded(
            reopen(Ledger.tool(EffectKind.KEYED, ledger::pay)).resume(ID).await(),
            RunStatus.BLOCKED,
            ErrorCode.TOOL_CHANGED)
        .contains("kind");
    assertThat(ledger.keys).isEmpty();
  }

  @Test
  void a_repair_reuses_a_write_whose_tool_has_only_been_added_to() {
    String steps =
        "steps: [{id: a, uses: pay, with: {to: ana, amount: 5}}, {id: b, needs: [a], uses: assert, with: {that: '%s'}}]";
    assertThat(run(open(ledger.tool()), flow(steps.formatted("1 == 2"))).status())
        .isEqualTo(RunStatus.FAILED);

    assertSucceeded(
        reopen(noted)
            .derive(Derivation.repair(ID, flow(steps.formatted("1 == 1"))), "ops", "")
            .await());
    assertThat(paid).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void a_wider_result_from_a_tool_or_its_hook_fits_the_steps_own_schema(boolean isLost) {
    Flow flow =
        flow(
            "steps: [{id: a, uses: pay, with: {to: ana, amount: 5}, output: %s}]\noutputs: {a: '${{ steps.a.output }}'}"
                .formatted(Json.schema(Ledger.Receipt.class)));
    Tool<?> lossy =
        Tool.once(
                "pay",
                Noted.class,
                payment -> {
                  throw new IllegalStateException("The line went dead.");
                })
            .returns(Receipt.class)
            .lookUp(
                (payment, call) -> Optional.of(Reconciliation.applied(new Receipt(1, "north"))));

    Run run = approve(run(open(asking), flow), isLost ? lossy : noted);

    assertSucceeded(run);
    assertThat(run.outputs().get("a")).hasToString("{\"row\":1}");
    assertThat(run.effects().get(0).output().orElseThrow().toString()).contains("north");
  }
}
