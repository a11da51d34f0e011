package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class StoppingTest extends EngineFixture {
  private static final Flow TWO =
      flow(
          """
      steps:
        - {id: a, uses: pay, with: {to: ana, amount: 1}}
        - {id: b, needs: [a], uses: pay, with: {to: bo, amount: 2}}
      """);

  private final CountDownLatch sent = new CountDownLatch(1);
  private final Semaphore release = new Semaphore(0);

  private Tool<Ledger.Payment> slow(EffectKind kind) {
    return Ledger.tool(
        kind,
        (payment, call) -> {
          sent.countDown();
          release.acquire();
          return ledger.pay(payment, call);
        });
  }

  @Test
  void closing_during_a_wait_is_not_a_cancel() {
    Tool<?> pay = ledger.tool().askWhen(payment -> true);
    Writ writ = open(pay);
    Run waiting = run(writ, PAY);

    writ.close();

    assertRefused(ErrorCode.CLOSED, () -> writ.run(ID));
    Writ next = open(pay);
    assertThat(next.run(ID).await().events()).isEqualTo(waiting.events());
    assertSucceeded(next.approve(onlyWait(waiting), "lead").await());
  }

  @Test
  void closing_lets_a_write_finish_and_starts_no_other() throws Exception {
    Writ writ = open(slow(EffectKind.ONCE));
    Run started = writ.start(TWO, ID, Map.of());
    sent.await();

    CompletableFuture<Void> closing = CompletableFuture.runAsync(writ::close);
    assertRefused(ErrorCode.CLOSED, started::await);
    release.release(2);
    closing.get();

    assertThat(ledger.payees()).containsExactly("ana");
    assertSucceeded(open(ledger.tool()).run(ID).await());
    assertThat(ledger.payees()).containsExactly("ana", "bo");
  }

  @Test
  void a_write_that_closing_interrupts_is_in_doubt_afterwards() throws InterruptedException {
    open(builder -> builder.register(slow(EffectKind.ONCE)).closeTimeout(Duration.ZERO))
        .start(TWO, ID, Map.of());
    sent.await();

    Run run = reopen(ledger.tool()).run(ID).await();

    assertThat(run.doubts().get(0).reason()).contains("InterruptedException");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_cancel_voids_approvals_and_needs_no_tools() {
    Tool<?> pay = ledger.tool().askWhen(payment -> true);
    String wait = onlyWait(run(open(pay), TWO));
    Writ writ = reopen();

    Run run = writ.cancel(ID, "ops", "Wrong customer").await();

    assertEnded(run, RunStatus.CANCELLED, ErrorCode.CANCELLED).contains("ops: Wrong customer");
    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.approve(wait, "lead"));
    assertThat(writ.cancel(ID, "ops", "Again").events()).isEqualTo(run.events());
    assertReplays(run, pay);
  }

  @Test
  void a_write_that_finishes_after_a_cancel_is_recorded_as_done() throws InterruptedException {
    Tool<?> pay = slow(EffectKind.ONCE);
    Writ writ = open(pay);
    writ.start(TWO, ID, Map.of());
    sent.await();

    Run cancelling = writ.cancel(ID, "ops", "");
    release.release(2);
    Run run = cancelling.await();

    assertThat(run.status()).isEqualTo(RunStatus.CANCELLED);
    assertThat(run.effects())
        .singleElement()
        .satisfies(effect -> assertThat(effect.output()).isPresent());
    assertThat(ledger.payees()).containsExactly("ana");
    assertReplays(run, pay);
  }

  @Test
  void a_write_that_a_cancel_interrupts_is_in_doubt_and_can_be_reconciled_afterwards()
      throws InterruptedException {
    Tool<?> pay = slow(EffectKind.ONCE);
    Writ writ = open(pay);
    writ.start(TWO, ID, Map.of());
    sent.await();

    Run run = writ.cancel(ID, "ops", "").await();
    assertThat(run.status()).isEqualTo(RunStatus.CANCELLED);
    assertThat(run.caveats()).singleElement().asString().contains("pay#1", "unknown");

    Run settled =
        reopen(pay).reconcile(onlyWait(run), Reconciliation.notApplied(), "ops", "").await();
    assertThat(settled.status()).isEqualTo(RunStatus.CANCELLED);
    assertThat(settled.certifiable()).isTrue();
    assertThat(types(settled)).endsWith("run.cancelled", "effect.lost", "effect.reconciled");
    assertThat(ledger.rows).isEmpty();
    assertReplays(settled, pay);
  }

  @Test
  void a_cancel_interrupts_a_read_and_leaves_no_doubt() throws InterruptedException {
    Writ writ = open(slow(EffectKind.READ));
    writ.start(TWO, ID, Map.of());
    sent.await();

    Run run = writ.cancel(ID, "ops", "");

    assertThat(run.status()).isEqualTo(RunStatus.CANCELLED);
    assertThat(run.waits()).isEmpty();
  }

  @Test
  @Tag("slow")
  void not_applied_is_refused_while_a_closed_runtime_of_this_jvm_is_still_making_the_write()
      throws InterruptedException {
    CountDownLatch inTool = new CountDownLatch(1);
    Semaphore stuck = new Semaphore(0);
    Tool<?> pay =
        Ledger.tool(
            EffectKind.ONCE,
            (payment, call) -> {
              inTool.countDown();
              awaitStubbornly(stuck);
              return ledger.pay(payment, call);
            });
    open(builder -> builder.register(pay).closeTimeout(Duration.ZERO)).start(PAY, ID, Map.of());
    inTool.await();
    Writ writ = reopen(pay);
    String doubt = onlyWait(writ.run(ID).await());

    assertRefused(
        ErrorCode.STILL_RUNNING,
        () -> writ.reconcile(doubt, Reconciliation.notApplied(), "ops", ""));
    stuck.release();
  }
}
