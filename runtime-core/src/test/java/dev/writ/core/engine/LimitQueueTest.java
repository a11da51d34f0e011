package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.ScriptedModel;
import dev.writ.policy.Policy;
import dev.writ.run.Event;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Limits that make calls wait. */
class LimitQueueTest extends LimitFixture {
  private static final String HOURLY =
      "limits: [{name: rate, tool: pay, sum: input.amount, within: 1h, max: %s, over: wait}]";

  @Test
  void calls_go_in_the_order_in_which_they_came_also_after_a_restart() {
    Writ writ = open(HOURLY.formatted(1), ledger.tool());
    List<Run> runs = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      runs.add(refund(writ, "ana", 1));
    }
    assertThat(runs.subList(1, 4))
        .extracting(run -> waitOf(run, Wait.Kind.LIMIT).expires().orElseThrow())
        .containsExactlyElementsOf(
            IntStream.of(1, 2, 3)
                .mapToObj(hours -> clock.instant().plus(Duration.ofHours(hours)))
                .toList());
    assertThat(writ.usage(ceiling, "rate").waiting()).isEqualTo("3");

    for (int hour = 1; hour < 4; hour++) {
      closeAll();
      clock.advance(Duration.ofHours(1));
      writ = open(HOURLY.formatted(1), ledger.tool());
      for (int i = 3; i > 0; i--) {
        again(writ, runs.get(i));
      }
      assertThat(ledger.rows).hasSize(hour + 1);
    }

    assertThat(ledger.payees()).containsExactly("order-1", "order-2", "order-3", "order-4");
    assertThat(writ.usage(ceiling, "rate").waiting()).isZero();
    assertReplays(again(writ, runs.get(3)), ledger.tool());
    assertSound();
  }

  @Test
  void a_small_call_cannot_take_the_room_that_an_earlier_one_waits_for() {
    Writ writ = open(HOURLY.formatted(100), ledger.tool());
    refund(writ, "ana", 60);
    Run large = refund(writ, "ana", 90);

    Run small = refund(writ, "ana", 20);

    assertThat(waitOf(small, Wait.Kind.LIMIT).reason())
        .contains("60 of 100 used", "earlier calls wait for 90");
    writ.cancel(large.id(), "ops", "").await();
    clock.advance(Duration.ofHours(1));
    assertSucceeded(again(writ, small));
  }

  @Test
  void a_waiting_call_notices_what_is_given_back() {
    Writ writ =
        open(
            HOURLY.formatted(1),
            Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  if (payment.to().equals("order-1")) {
                    throw new IOException("Reset");
                  }
                  return ledger.pay(payment, call);
                }));
    Run unsure = refund(writ, "ana", 1);
    Run waiting = refund(writ, "ben", 1);

    // It is given back, and queues behind the call that was waiting.
    waitOf(
        writ.reconcile(onlyWait(unsure), Reconciliation.notApplied(), "ops", "").await(),
        Wait.Kind.LIMIT);
    clock.advance(Duration.ofSeconds(1));

    assertSucceeded(again(writ, waiting));
  }

  @Test
  void calls_far_back_in_a_queue_take_the_room_that_estimates_did_not_use() throws Exception {
    Semaphore answers = new Semaphore(0);
    Agent agent =
        Agent.named("agent")
            .model(
                ScriptedModel.of(
                    "main",
                    request -> {
                      answers.acquireUninterruptibly();
                      return Message.assistant("Done", List.of());
                    }));
    CountDownLatch held = new CountDownLatch(18);
    CountDownLatch done = new CountDownLatch(20);
    ceiling =
        Policy.parse("limits: [{name: rate, counter: tokens, within: 1h, max: 10000, over: wait}]");
    Writ writ =
        open(
            builder ->
                builder
                    .policy(ceiling)
                    .register(agent)
                    .listener(on("effect.held", held))
                    .listener(on("run.succeeded", done)));
    IntStream.range(0, 20).forEach(i -> writ.start(agent, RunId.of("a" + i), "Hi"));
    held.await();

    // The clock stands still, so no call looks for itself.
    answers.release(20);

    done.await();
    assertThat(writ.usage(ceiling, "rate").waiting()).isZero();
    assertSound();
  }

  @Test
  void calls_keep_their_order_through_a_pause() {
    Writ writ = open(HOURLY.formatted(1), ledger.tool());
    refund(writ, "ana", 1);
    writ.pause("tool:pay", "olga", "");
    List<Run> runs = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      clock.advance(Duration.ofSeconds(1));
      runs.add(refund(writ, "ana", 1));
    }
    assertThat(writ.usage(ceiling, "rate").waiting()).isZero();
    writ.unpause("tool:pay", "olga", "");
    runs.forEach(run -> again(writ, run));

    for (int hour = 0; hour < 4; hour++) {
      clock.advance(Duration.ofHours(1));
      IntStream.of(3, 2, 1, 0).forEach(i -> again(writ, runs.get(i)));
    }

    assertThat(ledger.payees())
        .containsExactly("order-1", "order-2", "order-3", "order-4", "order-5");
  }

  @Test
  void a_call_that_could_never_fit_is_denied() {
    assertEnded(
        refund(open(HOURLY.formatted(100), ledger.tool()), "ana", 101),
        RunStatus.FAILED,
        ErrorCode.DENIED);
  }

  @Test
  void a_blocked_run_keeps_no_room_from_others() {
    Writ writ = open(HOURLY.formatted(1), ledger.tool());
    refund(writ, "ana", 1);
    Run stranded = refund(writ, "ana", 1);
    closeAll();

    writ = open(HOURLY.formatted(1));

    assertThat(writ.resume(stranded.id()).await().status()).isEqualTo(RunStatus.BLOCKED);
    assertThat(writ.usage(ceiling, "rate").waiting()).isZero();
    assertSound();
  }

  @Test
  void a_call_that_comes_to_wait_for_its_twins_doubt_keeps_no_room_from_others() {
    Tool<Ledger.Payment> pay =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  if (payment.to().equals("twin")) {
                    throw new IOException("Reset");
                  }
                  return ledger.pay(payment, call);
                })
            .businessKey(Ledger.Payment::to);
    Writ writ = open(HOURLY.formatted(1), pay);
    refund(writ, "ana", 1);
    Run twins =
        run(
            writ,
            flow(
                """
      steps:
        - {id: a, uses: pay, with: {to: twin, amount: 1}}
        - {id: b, uses: pay, with: {to: twin, amount: 1}}
      """));
    assertThat(writ.usage(ceiling, "rate").waiting()).isEqualTo("2");

    clock.advance(Duration.ofHours(1));

    waitOf(again(writ, twins), Wait.Kind.IN_DOUBT);
    assertThat(writ.usage(ceiling, "rate").waiting()).isZero();
  }

  @Test
  void raising_the_ceilings_limit_reaches_the_calls_that_wait() {
    Writ writ = open(HOURLY.formatted(1), ledger.tool());
    refund(writ, "ana", 1);
    Run waiting = refund(writ, "ana", 1);
    closeAll();

    assertSucceeded(open(HOURLY.formatted(2), ledger.tool()).resume(waiting.id()).await());
  }

  @Test
  void a_long_wait_looks_again_less_and_less_often() {
    Writ writ =
        open("limits: [{name: rate, tool: pay, within: 30d, max: 1, over: wait}]", ledger.tool());
    refund(writ, "ana", 1);
    Run waiting = refund(writ, "ana", 1);

    for (int minute = 0; minute < 600; minute++) {
      clock.advance(Duration.ofMinutes(1));
      waiting = again(writ, waiting);
    }

    assertThat(types(waiting).stream().filter("effect.held"::equals)).hasSizeBetween(10, 20);
  }

  @Test
  void a_rate_limit_on_a_model_is_awaited_and_never_passed() {
    Agent agent = new Script(Script.says("Done")).agent();
    Duration window = Duration.ofMillis(100);
    Policy rate =
        Policy.builder()
            .limit(
                "rate", limit -> limit.on("tool:model:main").within(window).max(5).waitWhenOver())
            .build();
    Writ writ = open(builder -> builder.clock(Clock.systemUTC()).policy(rate).register(agent));

    List<Run> runs =
        IntStream.range(0, 40)
            .mapToObj(i -> writ.start(agent, RunId.of("a" + i), "Hi"))
            .toList()
            .stream()
            .map(Run::await)
            .toList();

    runs.forEach(EngineFixture::assertSucceeded);
    List<Instant> sent =
        runs.stream()
            .flatMap(run -> run.events().stream())
            .filter(event -> event.type().equals("effect.intent"))
            .map(Event::time)
            .sorted()
            .toList();
    assertThat(sent).hasSize(40);
    for (int i = 5; i < sent.size(); i++) {
      assertThat(Duration.between(sent.get(i - 5), sent.get(i))).isGreaterThanOrEqualTo(window);
    }
  }
}
