package dev.writ.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import dev.writ.spi.TurnResult;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Holds a {@link Dispatcher} to its promises, alone and under runtimes that share a store in
 * memory. Extend it and supply the dispatchers. It kills and freezes no process: test that
 * yourself.
 */
public abstract class DispatcherContract {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Tenant ACME = Tenant.of("acme");
  private static final RunId RUN = RunId.of("r1");

  private final Store store = Store.inMemory();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** The turns that have begun, each of which lasts until the test completes its result. */
  private final BlockingQueue<Turn> turns = new LinkedBlockingQueue<>();

  private final List<Turn> everyTurn = new CopyOnWriteArrayList<>();

  private record Turn(String run, long began, CompletableFuture<TurnResult> result) {}

  /** For subclasses. */
  protected DispatcherContract() {}

  /**
   * Builds the dispatcher of one more node. Those of one test share their work, and have none from
   * an earlier test. Make its sweep interval a few seconds, and no shorter than its time to a
   * takeover.
   */
  protected abstract Dispatcher open();

  @AfterEach
  void closeNodes() throws Exception {
    everyTurn.forEach(turn -> turn.result().complete(TurnResult.finished()));
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  @Test
  void a_wake_up_outlives_its_sender_and_waits_for_a_node() throws Exception {
    try (Dispatcher sender = open()) {
      sender.wake(ACME, RUN);
      sender.wake(Tenant.of("ACME"), RUN);
    }

    node();

    assertThat(List.of(next().run(), next().run())).containsExactlyInAnyOrder("acme/r1", "ACME/r1");
  }

  @Test
  void a_live_node_keeps_its_turn_and_a_wake_up_meanwhile_brings_another() throws Exception {
    node();
    Dispatcher other = node();
    other.wake(ACME, RUN);
    Turn turn = next();
    other.wake(ACME, RUN);

    assertThat(turns.poll(other.sweepInterval().toMillis() * 3 / 2, TimeUnit.MILLISECONDS))
        .isNull();

    for (TurnResult result :
        List.of(
            TurnResult.idle(),
            TurnResult.finished(),
            TurnResult.againAfter(Duration.ofDays(400)))) {
      other.wake(ACME, RUN);
      turn.result().complete(result);
      turn = next();
    }
  }

  @Test
  void a_run_at_rest_gets_a_turn_only_when_it_is_woken() throws Exception {
    Dispatcher node = node();
    node.wake(ACME, RUN);

    for (TurnResult result :
        List.of(
            TurnResult.idle(),
            TurnResult.finished(),
            TurnResult.againAfter(Duration.ofDays(365_000)))) {
      next().result().complete(result);
      assertThat(turns.poll(1, TimeUnit.SECONDS)).as("a turn after: %s", result).isNull();
      node.wake(ACME, RUN);
    }

    assertThat(next().run()).isEqualTo("acme/r1");
  }

  @Test
  void a_timer_brings_a_turn_when_it_is_due() throws Exception {
    node().wake(ACME, RUN);
    Turn first = next();
    long ended = System.nanoTime();

    first.result().complete(TurnResult.againAfter(Duration.ofSeconds(2)));

    assertThat(Duration.ofNanos(next().began() - ended)).isGreaterThan(Duration.ofMillis(1900));
  }

  @Test
  void a_turn_that_throws_is_tried_again() throws Exception {
    node().wake(ACME, RUN);

    next().result().completeExceptionally(new WritException(ErrorCode.STORE_FAILED, "It is down."));

    assertThat(next().run()).isEqualTo("acme/r1");
  }

  @Test
  void a_run_is_started_approved_signalled_and_awaited_where_it_is_not_executed() {
    List<String> paid = new CopyOnWriteArrayList<>();
    Flow flow =
        Flow.builder("errand")
            .step("pay", "pay", step -> step.with("A-17"))
            .step("nap", "sleep", step -> step.needs("pay").with("for", "300ms"))
            .step("ask", "signal", step -> step.needs("nap").with("prompt", "Who?"))
            .output("who", "${{ steps.ask.output }}")
            .build();
    Writ front =
        runtime(
            open(),
            false,
            Tool.once("pay", String.class, order -> paid.add("front")).askWhen(order -> true));
    runtime(
        open(),
        true,
        Tool.once("pay", String.class, order -> paid.add("worker")).askWhen(order -> true));

    Run asking = front.start(flow, RUN, Map.of()).await(PATIENCE);
    Run waiting = front.approve(asking.approvals().get(0).id(), "ada").await(PATIENCE);
    Run done = front.signal(waiting.waits().get(0).id(), "Grace", "ada", "").await(PATIENCE);

    assertThat(done.outputs().get("who").asText()).isEqualTo("Grace");
    assertThat(paid).containsExactly("worker");
  }

  @Test
  void a_cancel_on_one_node_interrupts_a_call_on_another() throws Exception {
    CountDownLatch called = new CountDownLatch(1);
    CountDownLatch interrupted = new CountDownLatch(1);
    Tool<String> endless =
        Tool.read(
            "work",
            String.class,
            input -> {
              called.countDown();
              try {
                return new CountDownLatch(1).await(1, TimeUnit.HOURS);
              } finally {
                interrupted.countDown();
              }
            });
    Writ front = runtime(open(), false, endless);
    runtime(open(), true, endless);
    front.start(work(), RUN, Map.of());
    await(called);

    Run run = front.cancel(RUN, "ada", "").await(PATIENCE);

    assertThat(run.status()).isEqualTo(RunStatus.CANCELLED);
    await(interrupted);
  }

  @Test
  void a_node_that_closes_hands_its_runs_to_another() throws Exception {
    CountDownLatch called = new CountDownLatch(1);
    Writ old =
        runtime(
            open(),
            true,
            Tool.read(
                "work",
                String.class,
                input -> {
                  called.countDown();
                  return new CountDownLatch(1).await(1, TimeUnit.HOURS);
                }));
    old.start(work(), RUN, Map.of());
    await(called);
    Writ fresh = runtime(open(), true, Tool.read("work", String.class, input -> "fresh"));

    old.close();

    assertThat(fresh.run(RUN).await(PATIENCE).outputs().get("by").asText()).isEqualTo("fresh");
  }

  private static Flow work() {
    return Flow.builder("work")
        .step("work", "work", step -> step.with("x"))
        .output("by", "${{ steps.work.output }}")
        .build();
  }

  private Writ runtime(Dispatcher dispatcher, boolean executes, Tool<?> tool) {
    Writ writ =
        Writ.builder()
            .store(store)
            .dispatcher(dispatcher)
            .autoResume(executes)
            .register(tool)
            .build();
    opened.push(writ);
    return writ;
  }

  private Dispatcher node() {
    Dispatcher dispatcher = open();
    opened.push(dispatcher);
    dispatcher.start(
        (tenant, run) -> {
          Turn turn = new Turn(tenant + "/" + run, System.nanoTime(), new CompletableFuture<>());
          everyTurn.add(turn);
          turns.add(turn);
          return turn.result().join();
        });
    return dispatcher;
  }

  private Turn next() throws InterruptedException {
    return requireNonNull(turns.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS), "No turn came");
  }

  private static void await(CountDownLatch latch) throws InterruptedException {
    assertThat(latch.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
  }
}
