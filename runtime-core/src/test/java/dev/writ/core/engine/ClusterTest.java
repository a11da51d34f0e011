package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.replay.Envelope;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.spi.TurnResult;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runtimes on one store, under a dispatcher that is played by hand, mistakes included. */
class ClusterTest extends ClusterFixture {
  @Test
  void a_node_executes_nothing_until_it_is_given_a_turn(@TempDir Path folder) {
    Peer a = new Peer(quick("pay", "a").askWhen(input -> true), quick("ship", "a"));
    Peer b = new Peer(quick("pay", "b").askWhen(input -> true), quick("ship", "b"));

    a.writ.start(PAY_AND_SHIP, RUN, Map.of());
    assertThatThrownBy(() -> a.writ.resume(RUN).await(Duration.ofMillis(200)))
        .hasMessageContaining("still going");
    assertThat(types(a.writ.run(RUN))).containsExactly("run.started");
    assertThat(b.turn()).hasToString("idle");
    wakeUps.clear();
    Run approved = a.writ.approve(RUN.value(), "ada");

    assertThat(approved.status()).isEqualTo(RunStatus.RUNNING);
    assertThat(wakeUps).containsExactly(RUN);
    assertThat(b.turn().isFinished()).isTrue();
    assertThat(calls).containsExactly("pay on b", "ship on b");
    approved.await(PATIENCE).export(folder.resolve("run.writ"));
    assertThat(Envelope.read(folder.resolve("run.writ")).replay().verdict().isAcceptable())
        .isTrue();
  }

  @Test
  void another_node_neither_doubts_nor_disturbs_a_call_in_flight() throws Exception {
    Peer a = new Peer(slow(EffectKind.READ, "a"), quick("ship", "a").askWhen(input -> true));
    a.writ.start(SIDE_BY_SIDE, RUN, Map.of());
    Future<TurnResult> turn = a.turnInBackground();
    entered.await();
    a.awaitEvent("step.waiting");
    a.writ.run(RUN);

    Peer b = new Peer(slow(EffectKind.READ, "b"), quick("ship", "b").askWhen(input -> true));
    b.writ.resume(RUN);
    b.writ.approve(RUN.value(), "ada");
    a.awaitEvent("step.succeeded");
    released.countDown();

    assertThat(turn.get().isFinished()).isTrue();
    assertThat(calls).containsExactly("ship on a", "pay on a");
    assertThat(types(b.writ.run(RUN))).doesNotContain("effect.lost");
  }

  @Test
  void a_node_that_lost_its_turn_records_its_late_outcome_and_goes_no_further() throws Exception {
    Tool.Handler<String, Optional<Reconciliation>> nothingYet =
        (input, call) -> Optional.of(Reconciliation.notApplied());
    Peer a = new Peer(slow(EffectKind.ONCE, "a").lookUp(nothingYet), quick("ship", "a"));
    Peer b = new Peer(quick("pay", "b").lookUp(nothingYet), quick("ship", "b"));
    a.writ.start(PAY_AND_SHIP, RUN, Map.of());
    Future<TurnResult> stale = a.turnInBackground();
    entered.await();

    assertThat(b.turn().delay().orElseThrow())
        .as("the rest of the settle time")
        .isBetween(Duration.ofMinutes(5), Duration.ofMinutes(10));
    assertThat(b.writ.run(RUN).doubts())
        .singleElement()
        .satisfies(doubt -> assertThat(doubt.reason()).contains("may still be going on"));
    wakeUps.clear();
    released.countDown();

    assertThat(wakeUps.take()).isEqualTo(RUN);
    assertThat(stale.get().delay()).contains(Duration.ZERO);
    assertThat(b.writ.run(RUN).status()).isEqualTo(RunStatus.RUNNING);
    assertThat(b.turn().isFinished()).isTrue();
    assertThat(calls).containsExactly("pay on a", "ship on b");
  }

  @Test
  void a_second_turn_on_the_same_node_keeps_the_write_in_flight() throws Exception {
    Peer a = new Peer(slow(EffectKind.ONCE, "a"), quick("ship", "a"));
    a.writ.start(PAY_AND_SHIP, RUN, Map.of());
    Future<TurnResult> first = a.turnInBackground();
    entered.await();

    Future<TurnResult> second = a.turnInBackground();
    assertThat(first.get().isFinished()).isFalse();
    released.countDown();

    assertThat(second.get().isFinished()).isTrue();
    assertThat(calls).containsExactly("pay on a", "ship on a");
    assertThat(types(a.writ.run(RUN))).doesNotContain("effect.lost");
  }

  @Test
  void a_write_that_still_runs_on_a_node_is_not_sent_again_there_whatever_another_was_told()
      throws Exception {
    Semaphore over = new Semaphore(0);
    Tool<String> stuck =
        Tool.once(
                "pay",
                String.class,
                input -> {
                  calls.add("pay");
                  over.acquireUninterruptibly();
                  return true;
                })
            .timeout(Duration.ofSeconds(1));
    Peer a = new Peer(stuck, quick("ship", "a"));
    Peer web = new Peer(stuck, quick("ship", "web"));
    a.writ.start(PAY_AND_SHIP, RUN, Map.of());
    a.turn();
    web.writ.reconcile(RUN.value(), Reconciliation.notApplied(), "ada", "");

    Future<TurnResult> turn = a.turnInBackground();
    assertThatThrownBy(() -> turn.get(500, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    over.release(2);

    assertThat(turn.get().isFinished()).isTrue();
    assertThat(calls).containsExactly("pay", "ship on a");
  }

  @Test
  void a_cancel_shows_an_observed_run_as_running_so_that_a_sweep_finds_it() {
    Peer front = new Peer();
    front.deaf = true;
    front.writ.observe(ObserveRequest.named("guard"), RUN);

    assertThat(front.writ.cancel(RUN, "ada", "").status()).isEqualTo(RunStatus.RUNNING);
    assertThat(front.turn().isFinished()).isTrue();
  }

  @Test
  void a_sweep_makes_up_once_for_each_wake_up_that_was_lost() throws Exception {
    Peer front = new Peer(quick("pay", "a").askWhen(input -> true), quick("ship", "a"));
    Peer worker =
        new Peer(
            Duration.ofMillis(20), quick("pay", "b").askWhen(input -> true), quick("ship", "b"));
    front.deaf = true;

    front.writ.start(PAY_AND_SHIP, RUN, Map.of());
    assertThat(wakeUps.take()).isEqualTo(RUN);
    assertThat(wakeUps.poll(200, TimeUnit.MILLISECONDS)).isNull();
    worker.turn();
    front.writ.approve(RUN.value(), "ada");

    assertThat(wakeUps.take()).isEqualTo(RUN);
    assertThat(worker.turn().isFinished()).isTrue();
  }

  @Test
  void a_timer_is_left_to_the_dispatcher_and_a_new_node_lets_it_be() {
    Peer a = new Peer();
    a.writ.start(
        Flow.parse("{writ: 1, name: nap, steps: [{id: nap, uses: sleep, with: {for: 2h}}]}"),
        RUN,
        Map.of());

    assertThat(a.turn().delay().orElseThrow())
        .isBetween(Duration.ofMinutes(110), Duration.ofHours(2));
    int events = a.writ.run(RUN).events().size();
    wakeUps.clear();
    Peer b = new Peer();

    assertThat(wakeUps).isEmpty();
    assertThat(b.turn().delay()).isPresent();
    assertThat(b.writ.run(RUN).await(PATIENCE).events()).hasSize(events);
    assertThat(b.writ.cancel(RUN, "ada", "").status()).isEqualTo(RunStatus.CANCELLED);
  }

  @Test
  void an_overdue_timer_that_the_dispatcher_lost_is_found_by_a_sweep_and_by_a_new_node()
      throws InterruptedException {
    SettableClock settable = new SettableClock();
    clock = settable;
    Peer a = new Peer();
    a.writ.start(
        Flow.parse("{writ: 1, name: nap, steps: [{id: nap, uses: sleep, with: {for: 2h}}]}"),
        RUN,
        Map.of());
    a.turn();
    wakeUps.clear();
    new Peer(Duration.ofMillis(10));

    settable.advance(Duration.ofHours(2));

    assertThat(wakeUps.poll(60, TimeUnit.SECONDS)).isEqualTo(RUN);
    Peer late = new Peer();
    assertThat(wakeUps).containsExactly(RUN);
    assertThat(late.turn().isFinished()).isTrue();
  }

  @Test
  void a_cancelled_run_gets_a_turn_for_its_look_up_timer() {
    Peer a =
        new Peer(
            Tool.once(
                    "pay",
                    String.class,
                    order -> {
                      throw new IllegalStateException("Hung up");
                    })
                .lookUp((order, call) -> Optional.of(Reconciliation.notApplied())),
            quick("ship", "a"));
    a.writ.start(PAY_AND_SHIP, RUN, Map.of());
    a.turn();

    assertThat(a.writ.cancel(RUN, "ada", "").status()).isEqualTo(RunStatus.CANCELLED);

    assertThat(a.turn().delay().orElseThrow())
        .isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));
  }

  @Test
  void a_run_that_one_node_blocked_is_resumed_on_another() {
    Peer full = new Peer(quick("pay", "a"), quick("ship", "a"));
    Peer lacking = new Peer();
    full.writ.start(PAY_AND_SHIP, RUN, Map.of());
    lacking.turn();
    assertThat(full.writ.run(RUN).await(PATIENCE).status()).isEqualTo(RunStatus.BLOCKED);

    Run resumed = lacking.writ.resume(RUN);
    assertThat(resumed.status()).isEqualTo(RunStatus.RUNNING);
    full.turn();

    assertThat(resumed.await(PATIENCE).status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void a_closing_node_keeps_its_turn_until_its_write_has_an_outcome() throws Exception {
    Peer a = new Peer(slow(EffectKind.ONCE, "a"), quick("ship", "a"));
    Peer b = new Peer(quick("pay", "b"), quick("ship", "b"));
    a.writ.start(PAY_AND_SHIP, RUN, Map.of());
    Future<TurnResult> turn = a.turnInBackground();
    entered.await();

    Future<?> closing = threads.submit(a.writ::close);
    assertThatThrownBy(() -> a.writ.run(RUN).await(PATIENCE)).hasMessageContaining("closed");
    assertThat(turn).isNotDone();
    released.countDown();

    assertThat(turn.get().delay()).contains(Duration.ZERO);
    closing.get();
    assertThat(b.turn().isFinished()).isTrue();
    assertThat(calls).containsExactly("pay on a", "ship on b");
    assertThat(types(b.writ.run(RUN))).doesNotContain("effect.lost");
  }

  @Test
  void a_cancel_gets_in_between_the_commits_of_a_busy_node() throws Exception {
    Flow endless =
        Flow.parse(
            "{writ: 1, name: busy, steps: [{id: pay, uses: pay, with: x, loop: {while: 'true', max: 5000}}]}");
    CountDownLatch underWay = new CountDownLatch(50);
    Peer a =
        new Peer(
            Tool.once(
                "pay",
                String.class,
                input -> {
                  underWay.countDown();
                  return new CountDownLatch(1).await(2, TimeUnit.MILLISECONDS);
                }));
    Peer b = new Peer();
    a.writ.start(endless, RUN, Map.of());
    Future<TurnResult> turn = a.turnInBackground();
    underWay.await();

    assertThat(b.writ.cancel(RUN, "ada", "").await(PATIENCE).status())
        .isEqualTo(RunStatus.CANCELLED);
    assertThat(turn.get().isFinished()).isTrue();
  }

  @Test
  void an_observed_run_needs_a_turn_only_once_it_is_finished() throws Exception {
    Peer a = new Peer();
    Observation observed = a.writ.observe(ObserveRequest.named("watched"), RUN);
    observed.call("1", "bash", Map.of("command", "ls"));
    assertThat(wakeUps).isEmpty();

    Future<Run> finished = threads.submit(() -> observed.finish("Done"));
    wakeUps.take();
    a.turn();

    assertThat(finished.get().status()).isEqualTo(RunStatus.SUCCEEDED);
  }

  @Test
  void answers_on_another_node_cost_a_call_in_flight_nothing() throws Exception {
    Flow flow =
        Flow.parse(
            """
        writ: 1
        name: order
        concurrency: 8
        steps:
          - {id: pay, uses: pay, with: x}
          - {id: ship, uses: ship, foreach: {items: [a, b, c, d, e, f], maxItems: 6}, with: "${{ item }}"}
        """);
    AtomicInteger dispatches = new AtomicInteger();
    Tool<String> slowRead =
        Tool.read(
            "pay",
            String.class,
            input -> {
              dispatches.incrementAndGet();
              released.await();
              return true;
            });
    // Each shipment is answered elsewhere just before this node commits the outcome of the one
    // before it.
    AtomicReference<Peer> web = new AtomicReference<>();
    Tool<String> ship =
        Tool.once(
                "ship",
                String.class,
                (String item) -> {
                  web.get().writ.run(RUN).approvals().stream()
                      .limit(1)
                      .forEach(wait -> web.get().writ.approve(wait.id(), "ada"));
                  calls.add(item);
                  if (calls.size() == 6) {
                    released.countDown();
                  }
                  return true;
                })
            .askWhen(item -> true);
    Peer a = new Peer(slowRead, ship);
    web.set(new Peer(slowRead, ship));
    a.writ.start(flow, RUN, Map.of());
    Future<TurnResult> turn = a.turnInBackground();
    while (web.get().writ.run(RUN).approvals().size() < 6
        || dispatches.get() == 0
        || !isCommitted("effect.intent")) {
      Thread.onSpinWait();
    }

    web.get().writ.approve(web.get().writ.run(RUN).approvals().get(0).id(), "ada");

    assertThat(turn.get().isFinished()).isTrue();
    assertThat(calls).containsExactlyInAnyOrder("a", "b", "c", "d", "e", "f");
    assertThat(dispatches).hasValue(1);
    assertThat(types(a.writ.run(RUN))).doesNotContain("effect.lost").endsWith("run.succeeded");
  }

  private boolean isCommitted(String type) {
    return store.journal().read(Tenant.DEFAULT, RUN).stream()
        .anyMatch(entry -> entry.type().equals(type));
  }

  @Test
  void a_tool_that_holds_the_only_turn_can_await_a_run_of_its_own() {
    AtomicReference<Peer> a = new AtomicReference<>();
    Flow child = Flow.parse("{writ: 1, name: child, steps: [{id: ship, uses: ship, with: x}]}");
    Tool<String> delegate =
        Tool.keyed(
            "pay",
            String.class,
            (input, call) ->
                a.get().writ.start(child, RunId.of("child"), Map.of()).await().status().toString());
    a.set(new Peer(delegate, quick("ship", "a")));
    a.get().writ.start(PAY_AND_SHIP, RUN, Map.of());

    assertThat(a.get().turn().isFinished()).isTrue();
    assertThat(calls).containsExactly("ship on a", "ship on a");
  }

  @Test
  void a_cancel_on_a_node_without_the_tools_still_stops_remote_work() {
    Tool<String> begin =
        Tool.once("begin", String.class, (String job) -> Map.of("job", job))
            .stopWith("stop", "job");
    Tool<JsonValue> stop =
        Tool.once("stop", JsonValue.class, (JsonValue job) -> calls.add("stop " + job));
    Peer a =
        new Peer(
            Step.of(
                    "follow",
                    JsonValue.class,
                    (input, context) -> context.signal(context.call(begin, "j1"), Boolean.class))
                .tools(begin, stop));
    a.writ.start(Flow.parse("{writ: 1, name: f, steps: [{id: a, uses: follow}]}"), RUN, Map.of());
    a.turn();

    assertThat(new Peer().writ.cancel(RUN, "ada", "").status()).isEqualTo(RunStatus.RUNNING);
    assertThat(a.turn().isFinished()).isTrue();
    a.node.takeTurn(Tenant.DEFAULT, a.writ.run(RUN).ownCompensation().orElseThrow());

    assertThat(calls).containsExactly("stop {\"job\":\"j1\"}");
  }

  @Test
  void a_turn_for_a_run_that_does_not_exist_is_its_last() {
    assertThat(new Peer().turn().isFinished()).isTrue();
  }

  @Test
  void a_dispatcher_without_a_store_is_refused() {
    assertThatThrownBy(() -> Writ.builder().dispatcher(new Peer()).build())
        .hasMessageContaining("needs the store");
  }
}
