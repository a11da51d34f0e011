package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.pay;
import static dev.writ.core.engine.Script.says;
import static dev.writ.core.engine.Script.then;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.ModelReply;
import dev.writ.model.Prices;
import dev.writ.model.Usage;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetTest extends EngineFixture {
  private static final Prices PRICES =
      Prices.parse("{version: v7, models: {script-1: {input: 10, output: 100, cachedInput: 1}}}");

  private static Budget limit(String counter, long most) {
    return Budget.unlimited().limit(counter, most);
  }

  private static Flow payments(int count, Budget budget, int concurrency) {
    Flow.Builder flow = Flow.builder("payments").budget(budget).concurrency(concurrency);
    IntStream.range(0, count)
        .forEach(
            i -> flow.step("p" + i, "pay", step -> step.with(Map.of("to", "p" + i, "amount", 40))));
    return flow.build();
  }

  private static Run start(Writ writ, Agent agent, Budget budget) {
    return writ.start(agent.flow().budget(budget).build(), ID, Map.of("prompt", "Help")).await();
  }

  private static void assertPaused(Run run, String counter) {
    assertThat(run.status()).as("%s", run).isEqualTo(RunStatus.WAITING);
    assertThat(run.waits())
        .singleElement()
        .matches(
            wait ->
                wait.kind().equals(Wait.Kind.BUDGET)
                    && wait.counter().equals(Optional.of(counter)));
  }

  @Test
  void a_limit_pauses_the_run_and_an_audited_raise_continues_it_with_nothing_redone() {
    Script model = new Script(calls(pay("1", "ana", 5)), calls(pay("2", "bo", 5)), says("Done"));
    Agent agent = model.agent(ledger.tool());
    assertPaused(start(open(agent), agent, limit("modelCalls", 2)), "modelCalls");
    Writ writ = reopen(agent);

    assertRefused(
        ErrorCode.INVALID_INPUT, () -> writ.raiseBudget(ID, limit("modelCalls", 1), "cfo", ""));
    assertRefused(
            ErrorCode.INVALID_INPUT, () -> writ.raiseBudget(ID, limit("tokens", 9), "cfo", ""))
        .contains("modelCalls=2");
    Run run = writ.raiseBudget(ID, limit("modelCalls", 3), "cfo", "Month end").await();

    assertSucceeded(run);
    assertThat(model.requests).hasSize(3);
    assertThat(ledger.rows).hasSize(2);
    assertThat(run.events().get(types(run).indexOf("budget.raised")).data())
        .hasToString("{\"actor\":\"cfo\",\"limits\":{\"modelCalls\":3},\"reason\":\"Month end\"}");
    assertReplays(run, agent);
  }

  @Test
  void parallel_calls_never_pass_the_limit_across_a_crash() {
    FaultyStore faulty = new FaultyStore(store);
    faulty.failsAfter = entries -> ledger.rows.size() >= 4 && faulty.crash();
    Tool<?> pay = Ledger.tool(EffectKind.READ, ledger::pay);
    Flow twenty = payments(20, limit("toolCalls", 9), 20);
    assertRefused(
        ErrorCode.STORE_FAILED,
        () -> run(open(builder -> builder.store(faulty).register(pay)), twenty));

    Run run = reopen(pay).run(ID).await();

    assertPaused(run, "toolCalls");
    assertThat(run.spent().get("toolCalls")).isEqualTo("9");
    assertThat(ledger.rows).hasSizeBetween(4, 9);
  }

  @Test
  void usage_is_summed_by_class_and_priced_from_the_list_or_by_the_provider() {
    UnaryOperator<ModelReply> cached =
        reply -> reply.usage(Usage.of(1000, 50).cached(800).reasoning(20));
    Agent agent =
        new Script(
                then(calls(pay("1", "ana", 5)), cached),
                then(calls(pay("2", "bo", 5)), cached),
                then(
                    says("Done"),
                    reply ->
                        reply.usage(
                            Usage.of(1000, 50).cacheWrites(100).cost(new BigDecimal("0.5")))))
            .agent(ledger.tool());

    Run run = start(open(agent, PRICES), agent, limit("money", 1));

    assertThat(Json.from(run.spent()))
        .isEqualTo(
            Json.parse(
                """
        {"inputTokens": 3000, "outputTokens": 150, "tokens": 3150, "cachedTokens": 1600, "cacheWriteTokens": 100,
         "reasoningTokens": 40, "money": 0.5156, "modelCalls": 3, "turns": 3, "toolCalls": 2, "steps": 1}
        """));
    assertThat(run.estimated()).isEmpty();
    assertThat(run.effects().get(0).output().orElseThrow().toString())
        .contains("\"prices\":\"v7\"");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void missing_usage_is_charged_as_a_marked_estimate_and_still_trips_the_cap(boolean zeros) {
    Script.Turn wordy =
        (request, call) -> {
          ModelReply reply =
              ModelReply.of(Message.assistant("word ".repeat(60), List.of(pay("1", "ana", 1))));
          return zeros ? reply.usage(Usage.of(0, 0)) : reply;
        };
    Agent agent = new Script(wordy).agent(ledger.tool()).maxOutputTokens(200);

    Run run = start(open(agent), agent, limit("outputTokens", 500));

    assertPaused(run, "outputTokens");
    assertThat(run.estimated()).containsExactly("inputTokens", "outputTokens", "tokens");
  }

  @ParameterizedTest
  @CsvSource({"turns, 0", "inputTokens, 10", "outputTokens, 4000", "tokens, 4100", "money, 0"})
  void a_model_is_not_called_unless_its_worst_case_fits(String counter, long most) {
    Script model = new Script(says("Done"));
    Agent agent = model.agent();

    assertPaused(start(open(agent, PRICES), agent, limit(counter, most)), counter);
    assertThat(model.requests).isEmpty();
  }

  @Test
  void a_limit_on_money_needs_a_price() {
    Agent agent = new Script(says("Done")).agent();
    assertRefused(ErrorCode.INVALID_INPUT, () -> start(open(agent), agent, limit("money", 0)))
        .contains("script-1");
    start(reopen(agent, PRICES), agent, limit("money", 0));

    assertEnded(
        reopen(agent).raiseBudget(ID, limit("money", 5), "cfo", "").await(),
        RunStatus.BLOCKED,
        ErrorCode.INVALID_INPUT);
    assertSucceeded(reopen(agent, PRICES).run(ID).await());
  }

  @Test
  void the_hosts_own_counter_is_reserved_and_given_back_when_nothing_happened() {
    Tool<Ledger.Payment> pay =
        Ledger.tool(
                EffectKind.KEYED,
                (payment, call) -> {
                  if (payment.to().equals("eve")) {
                    throw ToolException.notApplied("No such account");
                  } else if (ledger.pay(payment, call).row() == 1) {
                    throw new IOException("Reset");
                  }
                  return new Ledger.Receipt(1);
                })
            .spends("euros", Ledger.Payment::amount);
    Agent agent =
        new Script(
                calls(
                    pay("1", "eve", 90),
                    pay("2", "ana", 60),
                    pay("3", "bo", 50),
                    pay("4", "cy", 40)),
                says("Done"))
            .agent(pay);

    Run run = start(open(agent), agent, limit("euros", 100));

    assertPaused(run, "euros");
    assertThat(ledger.payees()).containsExactly("ana", "ana", "cy");
    assertThat(run.spent().get("euros")).isEqualTo("100");
  }

  @Test
  void a_call_waits_for_a_reservation_in_flight_instead_of_pausing_the_run() {
    Tool<?> pay =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  call.charge("euros", BigDecimal.ONE);
                  return ledger.pay(payment, call);
                })
            .spends("euros", Ledger.Payment::amount);

    assertSucceeded(run(open(pay), payments(8, limit("euros", 50), 8)));
  }

  @Test
  void time_counts_while_a_step_executes_and_not_while_a_person_thinks() {
    Tool<?> pay =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  clock.advance(Duration.ofMinutes(6));
                  return ledger.pay(payment, call);
                })
            .askWhen(payment -> payment.to().equals("p0"));
    Writ writ = open(pay);
    String wait =
        onlyWait(run(writ, payments(2, Budget.unlimited().time(Duration.ofMinutes(10)), 1)));
    clock.advance(Duration.ofDays(3));

    assertThat(writ.approve(wait, "lead").await().spent().get("time")).isEqualTo("720");
    assertPaused(
        writ
            .start(
                payments(4, Budget.unlimited().time(Duration.ofMinutes(10)), 1),
                RunId.of("r2"),
                Map.of())
            .await()
            .approvals()
            .stream()
            .map(approval -> writ.approve(approval.id(), "lead").await())
            .findAny()
            .orElseThrow(),
        "time");
    assertThat(ledger.rows).hasSize(4);
  }

  @Test
  void a_limit_on_steps_pauses_before_the_next_one_begins() {
    Writ writ = open(ledger.tool());

    assertPaused(run(writ, payments(3, limit("steps", 2), 1)), "steps");
    assertThat(ledger.rows).hasSize(2);

    assertSucceeded(writ.raiseBudget(ID, limit("steps", 3), "ops", "").await());
  }

  @Test
  void time_counts_across_an_answer_to_another_step_and_not_across_a_crash()
      throws InterruptedException {
    CountDownLatch ready = new CountDownLatch(2);
    Tool<?> slow =
        Tool.read(
            "slow",
            JsonValue.class,
            input -> {
              ready.countDown();
              new Semaphore(0).acquire();
              return null;
            });
    Writ writ = open(builder -> builder.register(slow).listener(on("step.waiting", ready)));
    writ.start(
        flow("concurrency: 2\nsteps: [{id: a, uses: slow}, {id: b, uses: signal}]"), ID, Map.of());
    ready.await();
    clock.advance(Duration.ofMinutes(8));
    writ.signal("r1", 1, "ops", "");
    closeAll();
    clock.advance(Duration.ofDays(1));

    assertThat(open(builder -> builder.autoResume(false)).cancel(ID, "ops", "").spent().get("time"))
        .isEqualTo("480");
  }

  @Test
  void a_keyed_write_that_answers_late_is_charged_once() throws InterruptedException {
    Semaphore release = new Semaphore(0);
    CountDownLatch both = new CountDownLatch(2);
    Tool<?> pay =
        Ledger.tool(
                EffectKind.KEYED,
                (payment, call) -> {
                  if (ledger.pay(payment, call).row() == 1) {
                    awaitStubbornly(release);
                  }
                  return new Ledger.Receipt(1);
                })
            .timeout(Duration.ofSeconds(1))
            .spends("euros", Ledger.Payment::amount);
    Writ writ = open(builder -> builder.register(pay).listener(on("effect.succeeded", both)));
    assertSucceeded(run(writ, payments(1, limit("euros", 50), 1)));

    release.release();
    both.await();

    assertThat(writ.run(ID).spent().get("euros")).isEqualTo("40");
  }

  @Test
  void a_failed_run_does_not_wait_for_a_budget_of_steps() {
    Writ writ =
        open(
            Tool.read(
                "pay",
                JsonValue.class,
                input -> {
                  throw ToolException.notApplied("No");
                }));

    assertEnded(
        run(writ, payments(3, limit("steps", 1), 2)), RunStatus.FAILED, ErrorCode.TOOL_FAILED);
  }

  @Test
  void a_cancel_closes_the_wait_for_a_budget() {
    Tool<?> pay = ledger.tool();
    Writ writ = open(pay);
    run(writ, payments(2, limit("toolCalls", 1), 1));

    Run run = writ.cancel(ID, "ops", "").await();

    assertThat(run.status()).isEqualTo(RunStatus.CANCELLED);
    assertThat(run.waits()).isEmpty();
    assertReplays(run, pay);
  }
}
