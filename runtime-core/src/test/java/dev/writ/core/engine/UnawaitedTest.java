package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.spi.Entry;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs go on after a failure of the store, although nobody awaits them, which would nudge them. */
class UnawaitedTest extends EngineFixture {
  /** As many as there are threads for hooks, which also tell a parent of its child's end. */
  private static final int HOOKS = 64;

  private final FaultyStore faulty = new FaultyStore(store);
  private final AtomicReference<Writ> writ = new AtomicReference<>();

  private Run readUntil(RunId id, Predicate<Run> condition) {
    while (true) {
      assertThat(Thread.interrupted()).as("timed out").isFalse();
      try {
        Run run = writ.get().run(id);
        if (condition.test(run)) {
          return run;
        }
      } catch (WritException e) {
        assertThat(e.code()).isEqualTo(ErrorCode.STORE_FAILED);
      }
    }
  }

  private Run readToEnd(RunId id) {
    return readUntil(id, run -> run.status().isFinished());
  }

  @Test
  void a_parent_is_not_told_of_an_end_that_the_store_refused() throws InterruptedException {
    CountDownLatch busy = new CountDownLatch(HOOKS);
    Semaphore free = new Semaphore(0);
    Tool<Integer> lost =
        Tool.once(
                "lost",
                Integer.class,
                (number, call) -> {
                  throw new IOException("Reset");
                })
            .lookUp(
                (number, call) -> {
                  busy.countDown();
                  awaitStubbornly(free);
                  return Optional.of(Reconciliation.applied(number));
                });
    Step<JsonValue> parent =
        work((input, context) -> context.await(context.start(PAY, Map.of()), JsonValue.class));
    Tool<Ledger.Payment> pay = ledger.tool().askWhen(payment -> true);
    writ.set(open(builder -> builder.store(faulty).register(parent, pay, lost)));
    run(writ.get(), WORK);
    Run child = writ.get().run(writ.get().list(RunQuery.all().parent(ID)).get(0).id());
    Flow other = flow("steps: [{id: a, uses: lost, with: 1}]");
    for (int i = 0; i < HOOKS; i++) {
      writ.get().start(other, RunId.of("other-" + i), Map.of());
    }
    busy.await();

    faulty.failsBefore = FaultyStore.first("run.cancelled");
    assertRefused(ErrorCode.STORE_FAILED, () -> writ.get().cancel(child.id(), "ops", ""));
    free.release(HOOKS);
    for (int i = 0; i < HOOKS; i++) {
      readToEnd(RunId.of("other-" + i));
    }
    writ.get().approve(onlyWait(child), "lead");

    assertThat(readToEnd(ID).outputs().get("result").toString()).isEqualTo("{\"row\":1}");
  }

  @Test
  void a_call_times_out_although_the_store_was_down_at_that_time() throws InterruptedException {
    CountDownLatch interrupted = new CountDownLatch(1);
    Tool<Ledger.Payment> hangs =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  // The pauses between that many failures add up to more than the timeout.
                  faulty.failsBefore = FaultyStore.first("run.resume_requested");
                  faulty.failsToRead = run -> run.equals(ID) && faulty.faults.get() < 6;
                  assertRefused(ErrorCode.STORE_FAILED, () -> writ.get().resume(ID, "ops", ""));
                  try {
                    new CountDownLatch(1).await();
                    return null;
                  } finally {
                    interrupted.countDown();
                  }
                })
            .timeout(Duration.ofMillis(200));
    writ.set(open(builder -> builder.store(faulty).register(hangs)));

    writ.get().start(PAY, ID, Map.of());

    interrupted.await();
    assertThat(readUntil(ID, run -> run.status() == RunStatus.WAITING).waits())
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.IN_DOUBT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"the hold", "the pauses", "the wake-up"})
  void a_call_that_is_unpaused_while_its_hold_is_committed_goes_on(String failing) {
    writ.set(open(builder -> builder.store(faulty).register(ledger.tool())));
    writ.get().pause("tool:pay", "olga", "");
    Predicate<List<Entry>> hold = FaultyStore.first("effect.held");
    Predicate<List<Entry>> wakeUp = FaultyStore.first("effect.hold_ended");
    faulty.failsBefore =
        entries -> {
          if (hold.test(entries)) {
            writ.get().unpause("tool:pay", "olga", "");
            if (failing.equals("the pauses")) {
              faulty.failsToRead =
                  run -> run.value().equals("writ.pause-3") && faulty.faults.get() == 0;
            }
          }
          return failing.equals("the wake-up") && wakeUp.test(entries);
        };
    if (failing.equals("the hold")) {
      faulty.failsAfter = FaultyStore.first("effect.held");
    }

    writ.get().start(PAY, ID, Map.of());

    assertSucceeded(readToEnd(ID));
    assertThat(faulty.faults).hasValue(1);
  }
}
