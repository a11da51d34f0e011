package dev.writ.core.engine;

import static dev.writ.core.engine.Script.calls;
import static dev.writ.core.engine.Script.pay;
import static dev.writ.core.engine.Script.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.Writ;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.RequestedCall;
import dev.writ.policy.Policy;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AgentCallsTest extends AgentFixture {
  @Test
  void an_agent_alone_calls_tools_and_returns_a_typed_answer() {
    Script model =
        new Script(
            calls(lookUp("1")),
            calls(pay("2", "ana", 5)),
            says("{\"summary\":\"Paid\",\"refunded\":true}"));
    Agent agent =
        model.agent(order, ledger.tool()).instructions("Be brief.").returns(Resolution.class);

    Run run = run(agent);

    assertSucceeded(run);
    assertThat(run.outputs().get("result").as(Resolution.class))
        .isEqualTo(new Resolution("Paid", true));
    assertThat(model.lastResults())
        .extracting(Message::callId, Message::text)
        .containsExactly(tuple("1", "A-1 #1"), tuple("2", "{\"row\":1}"));
    assertThat(model.requests.get(0).instructions()).isEqualTo("Be brief.");
    assertThat(model.requests.get(0).tools())
        .extracting(ToolDescription::name, ToolDescription::description)
        .containsExactly(tuple("shop_order", "Finds an order"), tuple("pay", ""));
    assertReplays(run, agent);
    assertThat(model.requests).hasSize(3);
  }

  @Test
  void a_result_over_the_agents_limit_is_not_shown_to_the_model() {
    Script model = new Script(calls(lookUp("1")), says("Done"));

    assertSucceeded(run(model.agent(order).maxResultBytes(3)));

    assertThat(model.lastResults())
        .singleElement()
        .extracting(Message::text)
        .asString()
        .doesNotContain("A-1")
        .contains("bytes");
  }

  @Test
  void errors_go_back_to_the_model_and_run_no_tool() {
    Script model =
        new Script(
            calls(
                new RequestedCall("1", "pay", "{\"to\":\"ana\",\"amou"),
                new RequestedCall("2", "pay", ""),
                new RequestedCall("3", "pay", "null"),
                new RequestedCall("4", "model:main", "{}"),
                pay("5", "eve", 1),
                new RequestedCall("6", "pay", "[".repeat(99) + "]".repeat(99))),
            says("Sorry"));
    Agent agent = model.agent(ledger.tool());

    Run run =
        open(builder ->
                builder
                    .register(agent)
                    .policy(Policy.builder().deny("tool:pay", "input.to == 'eve'").build()))
            .start(agent, ID, "Help")
            .await();

    assertSucceeded(run);
    assertThat(model.lastResults())
        .allMatch(Message::isError)
        .extracting(result -> result.text().split(":")[0])
        .containsExactly(
            "invalid_json",
            "invalid_input",
            "invalid_input",
            "not_found",
            "denied",
            "limit_exceeded");
    assertThat(ledger.rows).isEmpty();
    assertReplays(run, agent);
  }

  @Test
  void a_write_that_outlasts_its_timeout_stops_the_run_before_the_model_can_ask_again() {
    Semaphore release = new Semaphore(0);
    CountDownLatch sent = new CountDownLatch(1);
    Script model = new Script(calls(pay("1", "ana", 5)), calls(pay("2", "ana", 5)));

    Run run =
        run(
            model.agent(
                Ledger.tool(
                        EffectKind.ONCE,
                        (payment, call) -> {
                          ledger.pay(payment, call);
                          sent.countDown();
                          release.acquire();
                          return null;
                        })
                    .timeout(Duration.ofMillis(500))));

    assertThat(run.doubts()).hasSize(1);
    assertThat(sent.getCount()).isZero();
    assertThat(model.requests).hasSize(1);
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void six_calls_approved_one_at_a_time_are_each_sent_once() {
    Agent agent =
        new Script(
                calls(
                    IntStream.rangeClosed(1, 6)
                        .mapToObj(i -> pay("c" + i, "ana", i))
                        .toArray(RequestedCall[]::new)),
                says("Done"))
            .agent(asking);
    Run run = run(agent);

    for (Wait wait : run.approvals()) {
      int before = ledger.rows.size();
      run = reopen(agent).approve(wait.id(), "lead").await();
      assertThat(ledger.rows).hasSize(before + 1);
    }

    assertSucceeded(run);
    assertThat(ledger.rows).hasSize(6).doesNotHaveDuplicates();
    assertReplays(run, agent);
  }

  @Test
  void gated_calls_in_one_turn_are_decided_separately() {
    Script model =
        new Script(calls(pay("", "ana", 1), pay("", "bo", 1), pay("", "cy", 1)), says("Done"));
    Agent agent = model.agent(asking);
    Writ writ = open(agent);
    List<Wait> waits = writ.start(agent, ID, "Help").await().approvals();

    writ.approve(waits.get(2).id(), "lead").await();
    writ.deny(waits.get(0).id(), "lead", "No").await();
    Run run = writ.approve(waits.get(1).id(), "lead").await();

    assertThat(ledger.payees()).containsExactly("cy", "bo");
    assertThat(model.lastResults())
        .extracting(Message::isError)
        .containsExactly(true, false, false);
    assertThat(model.lastResults())
        .extracting(Message::callId)
        .doesNotHaveDuplicates()
        .doesNotContain("");
    assertReplays(run, agent);
  }

  @Test
  void finished_work_is_not_redone_after_a_restart_and_each_call_gets_one_result() {
    Script model = new Script(calls(lookUp("1"), pay("2", "ana", 5)), says("Not paid"));
    Agent agent = model.agent(order, asking);
    String wait = onlyWait(run(agent));

    assertSucceeded(reopen(agent).deny(wait, "lead", "", "Ask for a photo").await());

    assertThat(reads).hasValue(1);
    assertThat(model.requests).hasSize(2);
    assertThat(model.lastResults()).extracting(Message::callId).containsExactly("1", "2");
    assertThat(model.lastResults().get(1).text()).contains("Ask for a photo");
  }

  @Test
  void a_reply_lost_after_a_refund_is_sent_again_without_asking_or_refunding_again() {
    AtomicBoolean lost = new AtomicBoolean();
    Script model =
        new Script(
            calls(pay("1", "ana", 5)),
            (request, call) -> {
              if (!lost.getAndSet(true)) {
                throw new IOException("HTTP 500");
              }
              return says("Done").reply(request, call);
            });
    Agent agent = model.agent(asking);

    String wait = onlyWait(run(agent));
    Run run = reopen(agent).approve(wait, "lead").await();

    assertSucceeded(run);
    assertThat(types(run)).containsOnlyOnce("approval.requested", "effect.lost");
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void a_reused_call_id_is_another_call() {
    Script model = new Script(calls(pay("1", "ana", 1)), calls(pay("1", "bo", 2)), says("Done"));
    Agent agent = model.agent(asking);
    Writ writ = open(agent);

    writ.approve(
            onlyWait(writ.approve(onlyWait(writ.start(agent, ID, "Help").await()), "lead").await()),
            "lead")
        .await();

    assertThat(model.lastResults())
        .extracting(Message::text)
        .containsExactly("{\"row\":1}", "{\"row\":2}");
  }

  @Test
  void a_business_key_stops_a_repeated_write_in_the_same_turn_and_in_a_later_one() {
    Script model =
        new Script(
            calls(pay("1", "ana", 5), pay("2", "ana", 5), pay("3", "bo", 5)),
            calls(pay("4", "ana", 5)),
            says("Done"));
    Agent agent =
        model.agent(
            ledger
                .tool()
                .businessKey(Ledger.Payment::to)
                .askWhen(payment -> payment.to().equals("ana")));
    Writ writ = open(agent);
    Run waiting =
        writ.start(agent.flow().concurrency(3).build(), ID, Map.of("prompt", "Help")).await();

    Run run = writ.approve(onlyWait(waiting), "lead").await();

    assertSucceeded(run);
    assertThat(ledger.payees()).containsExactly("bo", "ana");
    assertThat(model.lastResults())
        .extracting(Message::text)
        .containsExactly("{\"row\":2}", "{\"row\":2}", "{\"row\":1}", "{\"row\":2}");
    assertReplays(run, agent);
  }

  @Test
  void eight_hundred_calls_in_a_turn_are_held_to_the_concurrency() {
    CyclicBarrier four = new CyclicBarrier(4);
    AtomicInteger active = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    Tool<String> slow =
        Tool.read(
            "shop.order",
            String.class,
            id -> {
              most.accumulateAndGet(active.incrementAndGet(), Math::max);
              four.await();
              return active.decrementAndGet();
            });
    Script model =
        new Script(
            calls(
                IntStream.range(0, 800)
                    .mapToObj(i -> lookUp("c" + i))
                    .toArray(RequestedCall[]::new)),
            says("Done"));
    Agent agent = model.agent(slow);

    assertSucceeded(
        open(agent)
            .start(agent.flow().concurrency(4).build(), ID, Map.of("prompt", "Help"))
            .await());
    assertThat(most).hasValue(4);
    assertThat(model.lastResults()).hasSize(800);
  }

  @Test
  void a_cancel_in_the_second_round_dispatches_nothing_more() {
    AtomicReference<Writ> writ = new AtomicReference<>();
    Script model =
        new Script(
            calls(pay("1", "ana", 1)), calls(pay("2", "bo", 1), pay("3", "cy", 1)), says("Done"));
    Agent agent =
        model.agent(
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  if (payment.to().equals("bo")) {
                    writ.get().cancel(ID, "ops", "");
                  }
                  return ledger.pay(payment, call);
                }));
    writ.set(open(agent));

    Run run = writ.get().start(agent, ID, "Help").await();

    assertThat(run.status()).isEqualTo(RunStatus.CANCELLED);
    assertThat(run.certifiable()).isTrue();
    assertThat(ledger.payees()).containsExactly("ana", "bo");
    assertThat(model.requests).hasSize(2);
    assertReplays(run, agent);
  }

  @Test
  void a_large_result_of_a_write_is_kept_from_the_model_and_not_an_error() {
    Script model =
        new Script(calls(new RequestedCall("1", "dump", "{\"value\":\"all\"}")), says("Done"));

    Run run =
        run(
            model.agent(
                Tool.once(
                    "dump",
                    String.class,
                    what -> "x".repeat(5_000_000 + reads.incrementAndGet()))));

    assertThat(model.lastResults())
        .singleElement()
        .matches(result -> !result.isError() && result.text().contains("do not repeat it"));
    assertThat(run.effects().get(1).output().orElseThrow().byteSize()).isGreaterThan(5_000_000);
    assertThat(reads).hasValue(1);
  }

  @Test
  void an_agent_produces_a_file_with_no_workspace() throws IOException {
    Agent agent =
        new Script(
                calls(
                    new RequestedCall(
                        "1", "artifacts_write", "{\"name\":\"a.md\",\"text\":\"# Hi\"}")),
                says("Done"))
            .agent(Agent.artifactWriter());
    Writ writ = open(agent);

    Run run = writ.start(agent, ID, "Help").await();

    try (InputStream bytes = writ.artifact(run.artifacts().get(0).digest())) {
      assertThat(bytes).hasContent("# Hi");
    }
    assertThat(run.spent().get("artifactBytes")).isEqualTo("4");
  }
}
