package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.spi.Entry;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolDescription;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the loop of a run promises about its lock, its threads and its size. */
class RunLoopTest extends EngineFixture {
  private final Tool<Integer> echo = Tool.read("echo", Integer.class, number -> number);

  @Test
  void a_step_goes_on_while_the_commit_of_another_is_at_the_store() {
    CountDownLatch atStore = new CountDownLatch(1);
    Semaphore called = new Semaphore(0);
    FaultyStore slow = new FaultyStore(store);
    Predicate<List<Entry>> intent = FaultyStore.first("effect.intent");
    slow.failsBefore =
        entries -> {
          if (intent.test(entries)) {
            atStore.countDown();
            called.acquireUninterruptibly();
          }
          return false;
        };
    Step<JsonValue> other =
        work(
            (input, context) -> {
              atStore.await();
              context.uuid();
              called.release();
              return 1;
            });
    Writ writ = open(builder -> builder.store(slow).register(other, ledger.tool()));

    assertSucceeded(
        run(
            writ,
            flow(
                "concurrency: 2\nsteps: [{id: a, uses: work}, {id: b, uses: pay, with: {to: ana, amount: 1}}]")));
  }

  @Test
  void a_run_that_is_read_while_it_backs_off_still_goes_on() {
    FaultyStore faulty = new FaultyStore(store);
    // Each failure is one more pause for a read to fall into.
    faulty.failsBefore =
        entries ->
            faulty.faults.get() < 5
                && entries.stream().anyMatch(entry -> entry.type().equals("effect.intent"));
    Writ writ = open(builder -> builder.store(faulty).register(ledger.tool()));

    writ.start(PAY, ID, Map.of());

    // Unlike awaiting it, reading a run does nothing to advance it.
    for (RunStatus status = RunStatus.RUNNING; status != RunStatus.SUCCEEDED; ) {
      assertThat(Thread.interrupted()).as("timed out").isFalse();
      try {
        status = writ.run(ID).status();
      } catch (WritException e) {
        assertThat(e.code()).isEqualTo(ErrorCode.STORE_FAILED);
      }
    }
    assertThat(faulty.faults).hasValue(5);
  }

  @Test
  void the_hosts_code_may_read_its_own_run_wherever_writ_calls_it() {
    AtomicReference<Writ> writ = new AtomicReference<>();
    Set<String> places = ConcurrentHashMap.newKeySet();
    Function<String, Boolean> reads =
        place -> {
          try {
            writ.get().run(ID);
          } catch (WritException e) {
            assertThat(e.code()).isEqualTo(ErrorCode.NOT_FOUND);
          }
          return places.add(place);
        };
    Tool<String> undo =
        Tool.once("undo", String.class, (String text) -> text)
            .discovery(
                access -> {
                  reads.apply("discovery");
                  return ToolDescription.of("undo", "", JsonObject.EMPTY);
                });
    Tool<Ledger.Payment> pay =
        Ledger.tool(
                EffectKind.ONCE,
                (payment, call) -> {
                  reads.apply("tool");
                  throw new IOException("Reset");
                })
            .askWhen(payment -> reads.apply("condition") && payment.to().isEmpty())
            .spends(
                "euros", payment -> reads.apply("reservation") ? BigDecimal.ONE : payment.amount())
            .lookUp(
                (payment, call) ->
                    Optional.of(
                        Reconciliation.applied(new Ledger.Receipt(reads.apply("hook") ? 1 : 2))));
    writ.set(open(pay, undo));

    Run run =
        run(
            writ.get(),
            flow(
                """
        onFailure: compensate
        steps:
          - {id: a, uses: pay, with: {to: ana, amount: 1}, compensate: {uses: undo, with: x}}
          - {id: b, needs: [a], uses: assert, with: {that: 1 > 2}}
        """));

    assertSucceeded(writ.get().run(run.ownCompensation().orElseThrow()).await());
    assertThat(places)
        .containsExactlyInAnyOrder("discovery", "tool", "condition", "reservation", "hook");
  }

  private Step<JsonValue> longStep(AtomicInteger entries, CountDownLatch left) {
    return work(
        (input, context) -> {
          entries.incrementAndGet();
          try {
            IntStream.range(0, 1000).forEach(number -> context.call(echo, number));
            return context.signal("Go on?", String.class);
          } finally {
            left.countDown();
          }
        },
        echo);
  }

  @Test
  void a_long_step_that_is_answered_at_once_is_not_entered_again() {
    AtomicInteger entries = new AtomicInteger();
    AtomicReference<Writ> writ = new AtomicReference<>();
    Step<JsonValue> step = longStep(entries, new CountDownLatch(1));
    CountDownLatch ended = new CountDownLatch(1);
    writ.set(
        open(
            builder ->
                builder
                    .register(step)
                    .listener(on("run.succeeded", ended))
                    .listener(
                        event -> {
                          if (event.type().equals("step.waiting")) {
                            writ.get().signal("r1", "yes", "ana", "");
                          }
                        })));

    Run run = run(writ.get(), WORK);

    assertSucceeded(run);
    assertThat(entries).hasValue(1);
    assertThat(types(run)).containsSubsequence("step.waiting", "signal.received", "step.resumed");
    assertReplays(run, step);
  }

  @Test
  void a_long_step_that_is_not_answered_leaves_its_thread_and_is_entered_again()
      throws InterruptedException {
    AtomicInteger entries = new AtomicInteger();
    CountDownLatch left = new CountDownLatch(1);
    Writ writ = open(longStep(entries, left));
    run(writ, WORK);

    left.await();

    assertSucceeded(writ.signal("r1", "yes", "ana", "").await());
    assertThat(entries).hasValue(2);
  }

  @Test
  void a_run_that_outgrows_its_limit_is_blocked_stays_readable_and_goes_on_under_a_higher_one() {
    Tool<Integer> page =
        Tool.read("page", Integer.class, number -> ("page " + number).repeat(1000));
    Step<JsonValue> reader =
        work(
            (input, context) ->
                IntStream.range(0, 100)
                    .map(number -> context.call(page, number).asText().length())
                    .sum(),
            page);

    Run blocked =
        run(
            open(builder -> builder.register(reader).limits(Limits.defaults().runBytes(100_000))),
            WORK);

    assertEnded(blocked, RunStatus.BLOCKED, ErrorCode.LIMIT_EXCEEDED)
        .contains("100000", "runBytes");
    assertThat(blocked.effects()).hasSizeBetween(10, 20);
    assertThat(envelope(blocked).run().effects()).hasSameSizeAs(blocked.effects());
    assertSucceeded(reopen(reader).resume(ID).await());
  }

  @Test
  void a_run_that_outgrew_its_limit_can_be_cancelled() {
    Writ writ = open(builder -> builder.limits(Limits.defaults().runBytes(10_000)));
    Run blocked =
        run(writ, flow("steps: [{id: a, uses: value, with: 1, loop: {while: 'true', max: 1000}}]"));

    assertEnded(blocked, RunStatus.BLOCKED, ErrorCode.LIMIT_EXCEEDED);
    assertThat(writ.cancel(ID, "ops", "").await().status()).isEqualTo(RunStatus.CANCELLED);
  }

  @Test
  void an_observed_run_that_outgrew_its_limit_refuses_further_reports() {
    Observation observed =
        open(builder -> builder.limits(Limits.defaults().runBytes(10_000)))
            .observe(ObserveRequest.named("watch"), ID);
    observed.call("1", "read", "x".repeat(10_000));

    assertRefused(ErrorCode.LIMIT_EXCEEDED, () -> observed.call("2", "read", "y"));
    assertThat(observed.run().effects()).hasSize(1);
  }
}
