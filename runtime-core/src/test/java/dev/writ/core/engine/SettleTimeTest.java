package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A request can land after its tool has given up, so "not applied" is believed only later. */
class SettleTimeTest extends EngineFixture {
  private final AtomicInteger dispatches = new AtomicInteger();
  private final List<Runnable> onTheirWay = new CopyOnWriteArrayList<>();

  /** Its first request is still on its way when the client's own deadline passes. */
  private final Tool<Ledger.Payment> pay =
      Ledger.tool(
              EffectKind.ONCE,
              (payment, call) -> {
                if (dispatches.incrementAndGet() == 1) {
                  onTheirWay.add(() -> ledger.pay(payment, call));
                  throw new IllegalStateException("DEADLINE_EXCEEDED");
                }
                return ledger.pay(payment, call);
              })
          .lookUp(ledger::find);

  @Test
  void a_request_that_lands_late_is_found_and_not_sent_again() {
    Writ writ = open(pay);
    assertThat(run(writ, PAY).doubts().get(0).reason())
        .contains("asked again at 2030-01-01T09:10:00Z");

    clock.advance(Duration.ofSeconds(540));
    assertThat(writ.resume(ID).await().doubts()).hasSize(1);
    onTheirWay.forEach(Runnable::run);
    clock.advance(Duration.ofSeconds(60));
    Run run = writ.run(ID).await();

    assertSucceeded(run);
    assertThat(ledger.rows).hasSize(1);
    assertReplays(run, pay);
  }

  @Test
  void a_request_that_never_lands_is_sent_again_by_a_timer_that_outlives_a_restart() {
    Tool<?> quicker = pay.settleTime(Duration.ofMinutes(2));
    run(open(quicker), PAY);
    Writ writ = reopen(quicker);
    assertThat(writ.run(ID).await().doubts()).hasSize(1);

    clock.advance(Duration.ofMinutes(2));
    Run run = writ.run(ID).await();

    assertSucceeded(run);
    assertThat(types(run))
        .containsSubsequence(
            "effect.in_doubt", "effect.look_up_due", "effect.reconciled", "effect.intent");
    assertThat(ledger.rows).hasSize(1);
  }

  @Test
  void a_doubt_shows_the_finding_that_is_not_believed_yet_also_after_a_restart() {
    run(open(pay), PAY);

    assertThat(reopen(pay).run(ID).doubts().get(0).finding())
        .map(Reconciliation::outcome)
        .contains("not_applied");
  }

  @Test
  void a_doubt_shows_no_finding_if_the_hook_could_not_tell() {
    Writ writ = open(pay.lookUp((payment, call) -> Optional.empty()));

    assertThat(run(writ, PAY).doubts().get(0).finding()).isEmpty();
  }

  @Test
  void awaiting_a_run_sits_out_a_short_settle_time() {
    Writ writ =
        open(
            builder ->
                builder.clock(Clock.systemUTC()).register(pay.settleTime(Duration.ofMillis(200))));

    assertSucceeded(run(writ, PAY));
    assertThat(dispatches).hasValue(2);
  }

  @Test
  void applied_is_believed_at_once() {
    Writ writ = open(pay);
    run(writ, PAY);
    onTheirWay.forEach(Runnable::run);

    assertSucceeded(writ.resume(ID).await());
    assertThat(dispatches).hasValue(1);
  }

  @Test
  void the_time_counts_from_when_the_tool_gave_up() {
    Tool<?> slow =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  dispatches.incrementAndGet();
                  clock.advance(Duration.ofMinutes(10));
                  throw new IOException("Reset");
                })
            .lookUp(ledger::find);

    assertThat(run(open(slow), PAY).doubts().get(0).reason()).contains("09:20:00Z");
    assertThat(dispatches).hasValue(1);
  }

  @Test
  void a_hook_that_a_deploy_removed_leaves_the_doubt_to_a_person() {
    run(open(pay), PAY);
    clock.advance(Duration.ofMinutes(10));

    assertThat(reopen(ledger.tool()).run(ID).await().doubts().get(0).reason())
        .contains("no longer registered")
        .doesNotContain("asked again");
    assertThat(ledger.rows).isEmpty();
  }

  @Test
  void a_cancelled_run_learns_the_outcome_and_sends_nothing() {
    Writ writ = open(pay);
    run(writ, PAY);
    writ.cancel(ID, "ops", "").await();
    clock.advance(Duration.ofMinutes(10));

    assertThat(writ.run(ID).await().doubts()).isEmpty();
    assertThat(dispatches).hasValue(1);
  }

  @Test
  void the_look_up_timer_of_a_cancelled_run_outlives_a_restart() throws InterruptedException {
    Writ writ = open(pay);
    run(writ, PAY);
    writ.cancel(ID, "ops", "").await();
    closeAll();
    clock.advance(Duration.ofMinutes(10));
    CountDownLatch reconciled = new CountDownLatch(1);

    open(builder -> builder.register(pay).listener(on("effect.reconciled", reconciled)));

    assertThat(reconciled.await(60, TimeUnit.SECONDS)).isTrue();
    assertThat(dispatches).hasValue(1);
  }

  @Test
  void only_a_write_has_a_settle_time_and_it_is_not_negative() {
    assertRefused(ErrorCode.INVALID_USE, () -> pay.settleTime(Duration.ofSeconds(-1)));
    assertRefused(
        ErrorCode.INVALID_USE,
        () -> Tool.read("find", String.class, id -> id).settleTime(Duration.ZERO));
  }

  @Test
  void after_a_kill_the_time_counts_from_the_last_moment_at_which_the_tool_can_have_sent() {
    Run whole = run(open(builder -> builder.store(Store.inMemory()).register(ledger.tool())), PAY);
    Journals.store(
        store, ID, Journals.of(whole).subList(0, types(whole).indexOf("effect.intent") + 1));
    ledger.keys.clear();
    FaultyStore exclusive = new FaultyStore(store);
    exclusive.exclusive = true;
    clock.advance(Duration.ofMinutes(5));

    Run run =
        open(builder -> builder.store(exclusive).register(pay.settleTime(Duration.ofMinutes(2))))
            .run(ID)
            .await();

    assertThat(run.doubts().get(0).reason()).contains("asked again at 2030-01-01T09:07:00Z");
    assertThat(dispatches).hasValue(0);
  }
}
