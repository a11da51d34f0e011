package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Store;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrashTest extends EngineFixture {
  private static final Flow THREE =
      flow(
          """
      steps:
        - {id: a, uses: pay, with: {to: ana, amount: 1}}
        - {id: b, needs: [a], uses: pay, with: {to: bo, amount: "${{ steps.a.output.row }}"}}
        - {id: c, needs: [b], uses: pay, with: {to: cy, amount: "${{ steps.b.output.row }}"}}
      outputs: {last: "${{ steps.c.output.row }}"}
      """);

  private final FaultyStore faulty = new FaultyStore(store);

  private Writ openFaulty(Component... components) {
    return open(builder -> builder.store(faulty).register(components));
  }

  @Test
  void a_resume_begins_after_the_last_committed_step_with_its_output() {
    faulty.failsAfter =
        entries ->
            entries.stream()
                    .anyMatch(
                        entry ->
                            entry.step().equals("b") && entry.type().equals("effect.succeeded"))
                && faulty.crash();
    assertRefused(ErrorCode.STORE_FAILED, () -> run(openFaulty(ledger.tool()), THREE));
    assertThat(ledger.payees()).containsExactly("ana", "bo");

    Writ writ = reopen(ledger.tool());
    Run run = writ.run(ID).await();
    // The commit may have held the next intent too, and a crash leaves nobody who knows that it was
    // not sent.
    run =
        run.doubts().isEmpty()
            ? run
            : writ.reconcile("r1", Reconciliation.notApplied(), "ops", "").await();

    assertSucceeded(run);
    assertThat(ledger.rows)
        .containsExactly(
            Ledger.payment("ana", "1"), Ledger.payment("bo", "1"), Ledger.payment("cy", "2"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void an_outcome_outlives_a_store_that_fails_once(boolean afterTheAppend) {
    if (afterTheAppend) {
      faulty.failsAfter = FaultyStore.first("run.succeeded");
    } else {
      faulty.failsBefore = FaultyStore.first("effect.succeeded");
    }

    Run run = run(openFaulty(ledger.tool()), THREE);

    assertThat(faulty.faults).hasValue(1);
    assertSucceeded(run);
    assertThat(ledger.payees()).containsExactly("ana", "bo", "cy");
  }

  @Test
  void a_store_that_keeps_throwing_one_exception_is_reported() {
    WritException cached = new WritException(ErrorCode.STORE_FAILED, "Still down.");
    faulty.failsBefore =
        entries -> {
          if (entries.get(0).sequence() > 1) {
            throw cached;
          }
          return false;
        };

    assertRefused(ErrorCode.STORE_FAILED, () -> run(openFaulty(ledger.tool()), THREE))
        .contains("Still down");
  }

  @Test
  void a_waiting_run_is_not_read_again_for_each_answer_from_an_exclusive_store() {
    AtomicInteger reads = new AtomicInteger();
    faulty.exclusive = true;
    faulty.failsToRead = run -> reads.incrementAndGet() < 0;
    Writ writ = openFaulty(ledger.tool().askWhen(payment -> true));
    Run run =
        run(
            writ,
            flow(
                "steps: [{id: l, loop: {while: index < 40, max: 40}, uses: pay, with: {to: ana, amount: 1}}]"));

    while (!run.waits().isEmpty()) {
      run = writ.approve(onlyWait(run), "lead").await();
    }

    assertThat(ledger.rows).hasSize(40);
    assertThat(reads).hasValueLessThan(30);
  }

  @Test
  void nothing_is_dispatched_while_its_intent_cannot_be_stored() {
    faulty.failsBefore =
        entries -> entries.stream().anyMatch(entry -> entry.type().equals("effect.intent"));
    Writ writ = openFaulty(ledger.tool());

    assertRefused(ErrorCode.STORE_FAILED, () -> run(writ, THREE)).contains("The disk is gone");
    assertThat(ledger.rows).isEmpty();

    faulty.failsBefore = entries -> false;
    assertSucceeded(writ.run(ID).await());
    assertThat(ledger.rows).hasSize(3);
  }

  @Test
  void every_run_resumes_when_the_store_fails_once_during_recovery() throws InterruptedException {
    Tool<?> pay = ledger.tool().askWhen(payment -> true);
    Writ first = open(builder -> builder.register(pay).autoResume(false));
    IntStream.range(0, 20)
        .forEach(
            i ->
                first.approve(
                    onlyWait(first.start(PAY, RunId.of("r" + i), Map.of()).await()), "lead"));
    closeAll();
    AtomicInteger reads = new AtomicInteger();
    faulty.failsToRead = run -> reads.incrementAndGet() == 7;
    CountDownLatch finished = new CountDownLatch(20);

    Writ writ =
        open(
            builder -> builder.store(faulty).register(pay).listener(on("run.succeeded", finished)));

    assertThat(writ.awaitRecovery().values())
        .extracting(Failure::code)
        .containsExactly(ErrorCode.STORE_FAILED);
    finished.await();
    assertThat(ledger.keys).hasSize(20).doesNotHaveDuplicates();
  }

  @Test
  void a_damaged_run_is_reported_and_takes_no_other_down() {
    Tool<?> pay = ledger.tool().askWhen(payment -> true);
    Writ first = open(pay);
    run(first, PAY);
    String wait = onlyWait(first.start(PAY, RunId.of("r2"), Map.of()).await());
    closeAll();
    Store damaged = Store.inMemory();
    for (RunSummary run : store.journal().find(RunQuery.all())) {
      damaged
          .journal()
          .append(
              run,
              store.journal().read(run.tenant(), run.id()).stream()
                  .map(
                      entry ->
                          Entry.of(
                              entry.sequence(),
                              entry.time(),
                              entry.type(),
                              entry.step(),
                              run.id().equals(ID)
                                  ? entry.body().replace("\"amount\":50", "\"amount\":5000")
                                  : entry.body()))
                  .toList());
    }

    // A start reads a waiting run only if it has no index, as after a migration.
    damaged
        .journal()
        .reindex(
            damaged.journal().find(RunQuery.all()).stream()
                .collect(
                    Collectors.toMap(
                        Journals::withoutIndex,
                        run -> (long) damaged.journal().read(run.tenant(), run.id()).size())));

    Writ writ = open(builder -> builder.store(damaged).register(pay));

    assertThat(writ.awaitRecovery().keySet()).extracting(RunSummary::id).containsExactly(ID);
    assertRefused(ErrorCode.STORE_CORRUPT, () -> writ.approve("r1", "lead")).contains("event 2");
    assertSucceeded(writ.approve(wait, "lead").await());
    assertThat(ledger.rows).containsExactly(Ledger.payment("ana", "50"));
  }

  @Test
  void a_second_runtime_on_one_journal_never_sends_the_first_ones_write()
      throws InterruptedException {
    CountDownLatch sent = new CountDownLatch(1);
    Semaphore release = new Semaphore(0);
    Tool<?> pay =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  sent.countDown();
                  release.acquire();
                  return ledger.pay(payment, call);
                })
            .lookUp(ledger::find);
    Run started = open(pay).start(PAY, ID, Map.of());
    sent.await();

    assertThat(open(pay).run(ID).await().doubts()).hasSize(1);
    release.release();

    assertSucceeded(started.await());
    assertThat(ledger.rows).hasSize(1);
  }
}
