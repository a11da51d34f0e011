package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.json.Json;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnknownOutcomeTest extends EngineFixture {
  private final AtomicInteger dispatches = new AtomicInteger();

  private Tool<Ledger.Payment> paysThenLosesTheReply(EffectKind kind, int times) {
    return Ledger.tool(
        kind,
        (payment, call) -> {
          Ledger.Receipt receipt = ledger.pay(payment, call);
          if (dispatches.incrementAndGet() <= times) {
            throw new IOException("Connection reset");
          }
          return receipt;
        });
  }

  private Tool<Ledger.Payment> throwsBeforePaying(Exception error, int times) {
    return Ledger.tool(
        EffectKind.ONCE,
        (payment, call) -> {
          if (dispatches.incrementAndGet() <= times) {
            throw error;
          }
          return ledger.pay(payment, call);
        });
  }

  @ParameterizedTest
  @EnumSource(value = EffectKind.class, names = "ONCE", mode = EnumSource.Mode.EXCLUDE)
  void a_kind_that_is_safe_to_repeat_is_sent_again_with_the_same_key(EffectKind kind) {
    Tool<?> pay = paysThenLosesTheReply(kind, 1);

    Run run = run(open(pay), PAY);

    assertSucceeded(run);
    assertThat(ledger.keys).hasSize(2).containsOnly(run.effects().get(0).idempotencyKey());
    assertReplays(run, pay);
  }

  @Test
  void a_tool_can_bound_its_repeats_and_then_a_write_is_in_doubt() {
    Run run = run(open(paysThenLosesTheReply(EffectKind.KEYED, 99).maxDispatches(3)), PAY);

    assertThat(run.doubts().get(0).reason()).contains("3 times", "Connection reset");
    assertThat(dispatches).hasValue(3);
  }

  @Test
  void a_tool_can_bound_its_repeats_and_then_a_read_fails() {
    assertEnded(
        run(open(paysThenLosesTheReply(EffectKind.READ, 99).maxDispatches(3)), PAY),
        RunStatus.FAILED,
        ErrorCode.TOOL_FAILED);
    assertThat(dispatches).hasValue(3);
  }

  @Test
  void a_refusal_of_the_repeat_does_not_prove_that_the_first_dispatch_failed() {
    Run run =
        run(
            open(
                Ledger.tool(
                    EffectKind.KEYED,
                    (payment, call) -> {
                      throw dispatches.incrementAndGet() == 1
                          ? new IOException("Connection reset")
                          : ToolException.notApplied("Connection refused");
                    })),
            PAY);

    assertThat(run.status()).isEqualTo(RunStatus.WAITING);
    assertThat(run.doubts()).hasSize(1);
  }

  @Test
  void an_exception_from_a_once_tool_is_doubt_and_a_reconciled_result_goes_on() {
    Tool<?> pay = paysThenLosesTheReply(EffectKind.ONCE, 1);
    Writ writ = open(pay);
    String doubt = onlyWait(run(writ, PAY));
    assertThat(writ.resume(ID).await().doubts()).hasSize(1);

    assertRefused(
            ErrorCode.INVALID_OUTPUT,
            () -> writ.reconcile(doubt, Reconciliation.applied(Map.of("row", "one")), "ops", ""))
        .contains("row");
    Run run =
        writ.reconcile(
                doubt,
                Reconciliation.applied(new Ledger.Receipt(1)),
                "ops",
                "It is on the statement")
            .await();

    assertThat(run.outputs().get("row").asLong()).isEqualTo(1);
    assertThat(ledger.rows).hasSize(1);
    assertThat(types(run))
        .containsSubsequence(
            "effect.intent",
            "effect.lost",
            "effect.in_doubt",
            "effect.reconciled",
            "run.succeeded");
    assertReplays(run, pay);
  }

  @Test
  void not_applied_sends_again_once_even_if_it_is_said_twice() {
    Writ writ = open(throwsBeforePaying(new IOException("Connection reset"), 2));
    String first = onlyWait(run(writ, PAY));

    String second = onlyWait(writ.reconcile(first, Reconciliation.notApplied(), "ops", "").await());
    assertThat(onlyWait(writ.reconcile(first, Reconciliation.notApplied(), "ops", "").await()))
        .isEqualTo(second);
    assertRefused(
        ErrorCode.WAIT_CLOSED,
        () -> writ.reconcile(first, Reconciliation.compensated(), "ops", ""));
    assertRefused(
        ErrorCode.AMBIGUOUS_WAIT,
        () -> writ.reconcile("r1", Reconciliation.notApplied(), "ops", ""));
    assertThat(dispatches).hasValue(2);

    assertSucceeded(writ.reconcile(second, Reconciliation.notApplied(), "ops", "").await());
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void a_compensated_write_fails_its_call() {
    Writ writ = open(paysThenLosesTheReply(EffectKind.ONCE, 1));

    Run run =
        writ.reconcile(onlyWait(run(writ, PAY)), Reconciliation.compensated(), "ops", "Reversed")
            .await();

    assertEnded(run, RunStatus.FAILED, ErrorCode.COMPENSATED);
    assertThat(dispatches).hasValue(1);
  }

  @Test
  void a_tool_that_says_nothing_happened_fails_without_doubt() {
    Run run = run(open(throwsBeforePaying(ToolException.notApplied("No such account"), 1)), PAY);

    assertEnded(run, RunStatus.FAILED, ErrorCode.TOOL_FAILED).contains("No such account");
    assertThat(run.certifiable()).isTrue();
    assertThat(dispatches).hasValue(1);
  }

  @Test
  void a_write_with_an_unusable_result_is_not_repeated() {
    Run run =
        run(
            open(Ledger.tool(EffectKind.KEYED, (payment, call) -> dispatches.incrementAndGet())),
            PAY);

    assertEnded(run, RunStatus.FAILED, ErrorCode.INVALID_OUTPUT).contains("The write happened");
    assertThat(dispatches).hasValue(1);
  }

  @Test
  void an_error_while_reading_a_result_does_not_hang_the_run() {
    Json.Convertible broken =
        () -> {
          throw new AssertionError("Receipt");
        };

    assertEnded(
            run(open(Ledger.tool(EffectKind.ONCE, (payment, call) -> broken)), PAY),
            RunStatus.FAILED,
            ErrorCode.INVALID_OUTPUT)
        .contains("The write happened");
  }

  @Test
  void the_hook_settles_a_write_that_happened() {
    Run run = run(open(paysThenLosesTheReply(EffectKind.ONCE, 1).lookUp(ledger::find)), PAY);

    assertSucceeded(run);
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void the_hook_lets_a_write_go_again_once_its_dispatch_has_ended() {
    assertSucceeded(
        run(
            open(
                throwsBeforePaying(new IOException("Connection reset"), 1)
                    .lookUp(ledger::find)
                    .settleTime(Duration.ZERO)),
            PAY));
    assertThat(dispatches).hasValue(2);
  }

  @Test
  void the_hook_cannot_keep_a_write_going_for_ever() {
    Run run =
        run(
            open(
                throwsBeforePaying(new IOException("Connection reset"), 99)
                    .lookUp(ledger::find)
                    .settleTime(Duration.ZERO)),
            PAY);

    assertEnded(run, RunStatus.FAILED, ErrorCode.TOOL_FAILED);
    assertThat(dispatches).hasValue(3);
  }

  @Test
  void a_timeout_is_no_proof_that_a_dispatch_has_ended() {
    Run run =
        run(
            open(
                throwsBeforePaying(new UncheckedIOException(new SocketTimeoutException()), 1)
                    .lookUp(ledger::find)),
            PAY);

    assertThat(run.doubts().get(0).reason()).contains("may still be going on");
    assertThat(dispatches).hasValue(1);
  }

  @Test
  void a_hook_that_failed_is_asked_again_on_resume() {
    AtomicBoolean down = new AtomicBoolean(true);
    Writ writ =
        open(
            paysThenLosesTheReply(EffectKind.ONCE, 1)
                .lookUp(
                    (payment, call) -> {
                      if (down.getAndSet(false)) {
                        throw new IOException("The bank is down");
                      }
                      return ledger.find(payment, call);
                    }));
    assertThat(run(writ, PAY).doubts().get(0).reason()).contains("The bank is down");

    assertSucceeded(writ.resume(ID).await());
    assertThat(ledger.rows).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void a_write_that_outlasts_a_timeout_is_in_doubt_until_its_late_outcome(boolean onTheTool)
      throws InterruptedException {
    Semaphore release = new Semaphore(0);
    CountDownLatch finished = new CountDownLatch(1);
    Tool<?> pay =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  awaitStubbornly(release);
                  return ledger.pay(payment, call);
                })
            .lookUp(ledger::find)
            .timeout(Duration.ofMillis(onTheTool ? 500 : 100_000));
    Writ writ = open(builder -> builder.register(pay).listener(on("run.succeeded", finished)));

    String doubt =
        onlyWait(
            run(
                writ,
                flow(
                    "steps: [{id: pay, uses: pay, with: {to: ana, amount: 1}, timeout: %s}]"
                        .formatted(onTheTool ? "1h" : "1s"))));
    assertRefused(
        ErrorCode.STILL_RUNNING,
        () -> writ.reconcile(doubt, Reconciliation.notApplied(), "ops", ""));
    release.release();
    finished.await();

    assertThat(ledger.rows).hasSize(1);
    assertReplays(writ.run(ID), pay);
  }

  @Test
  void a_step_never_sees_doubt_as_an_error_and_cannot_swallow_the_wait() {
    Tool<Ledger.Payment> pay = paysThenLosesTheReply(EffectKind.ONCE, 1);
    List<Throwable> caught = new CopyOnWriteArrayList<>();
    Run run =
        run(
            open(
                work(
                    (input, context) -> {
                      for (int attempt = 0; attempt < 3; attempt++) {
                        try {
                          return context.call(pay, Ledger.payment("ana", "1"));
                        } catch (Throwable e) {
                          caught.add(e);
                        }
                      }
                      return "gave up";
                    },
                    pay)),
            WORK);

    assertThat(run.status()).isEqualTo(RunStatus.WAITING);
    assertThat(caught).hasSize(3).noneMatch(Exception.class::isInstance);
    assertThat(dispatches).hasValue(1);
  }
}
