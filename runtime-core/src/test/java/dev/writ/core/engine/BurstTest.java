package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Runs;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.flow.Limits;
import dev.writ.json.JsonValue;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.Tenant;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** More work than there are threads makes runs wait their turn, and harms none. */
class BurstTest extends EngineFixture {
  private static final Flow HOLD = flow("steps: [{id: a, uses: hold, with: x}]");
  private static final Flow QUICK =
      flow("budget: {time: 10s}\nsteps: [{id: a, uses: quick, with: x}]");

  private final Semaphore held = new Semaphore(0);
  private final Semaphore release = new Semaphore(0);
  private final List<String> calls = new CopyOnWriteArrayList<>();
  private final Tool<String> quick =
      Tool.once("quick", String.class, (text, call) -> calls.add(call.tenant().name()));
  private final Tool<String> hold =
      Tool.once(
          "hold",
          String.class,
          (text, call) -> {
            calls.add(call.tenant().name());
            held.release();
            release.acquire();
            return true;
          });

  private Writ open(Limits limits) {
    return open(
        builder -> builder.register(hold, quick).limits(limits).closeTimeout(Duration.ZERO));
  }

  private static List<Run> start(Runs runs, Flow flow, int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> runs.start(flow, RunId.of("r" + n), Map.of()))
        .toList();
  }

  @Test
  void timers_that_fall_due_together_all_fire_on_a_bounded_number_of_threads()
      throws InterruptedException {
    int runs = 3000;
    CountDownLatch fired = new CountDownLatch(runs);
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Tool<String> remind =
        Tool.once(
            "remind",
            String.class,
            text -> {
              threads.add(Thread.currentThread());
              fired.countDown();
              return true;
            });
    Writ writ = open(builder -> builder.register(remind).limits(Limits.defaults().concurrency(8)));
    Flow flow =
        flow(
            "concurrency: 1\nsteps: [{id: s, uses: sleep, with: {for: 1s}}, {id: a, needs: [s], uses: remind, with: x}]");
    start(writ, flow, runs);
    while (store.journal().count(RunQuery.all().status(RunStatus.WAITING)) < runs) {
      Thread.onSpinWait();
    }

    clock.advance(Duration.ofSeconds(1));

    fired.await();
    // Eight steps, a call for each, and Writ's own 32. A thread that is about to be free again may
    // be passed over.
    assertThat(threads).hasSizeLessThanOrEqualTo(2 * (8 + 8 + 32));
  }

  @Test
  void a_free_thread_goes_to_the_tenant_that_has_the_fewest() throws InterruptedException {
    Writ writ = open(Limits.defaults().concurrency(4));
    start(writ.tenant(Tenant.of("big")), HOLD, 100);
    held.acquire(4);
    start(writ.tenant(Tenant.of("small")), HOLD, 2);

    // Each of the first four calls is the big tenant's, and two of them end.
    release.release(2);
    held.acquire(2);

    assertThat(calls).containsExactly("big", "big", "big", "big", "small", "small");
  }

  @Test
  void a_tenant_gets_a_thread_while_every_call_of_another_hangs() throws InterruptedException {
    Writ writ = open(Limits.defaults().concurrency(16));
    start(writ.tenant(Tenant.of("big")), HOLD, 50);
    held.acquire(16);

    assertSucceeded(run(writ.tenant(Tenant.of("small")), QUICK));
    assertThat(calls).hasSize(17);
  }

  @Test
  void a_start_past_the_backlog_is_refused_for_that_tenant_alone() throws InterruptedException {
    Writ writ = open(Limits.defaults().concurrency(4).backlog(10));
    List<Run> runs = start(writ, HOLD, 14);
    RunId late = RunId.of("late");

    assertRefused(ErrorCode.OVERLOADED, () -> writ.start(HOLD, late, Map.of()))
        .contains("Limits.backlog");
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.run(late));
    assertThat(start(writ, HOLD, 14)).as("starts that are repeated").hasSize(14);
    Run other = writ.tenant(Tenant.of("other")).start(HOLD, late, Map.of());

    release.release(16);
    runs.forEach(Run::await);
    assertSucceeded(other.await());
    assertSucceeded(writ.start(HOLD, late, Map.of()).await());
  }

  @Test
  void time_in_the_queue_is_not_charged_to_a_run() throws InterruptedException {
    Writ writ = open(Limits.defaults().concurrency(4));
    start(writ, HOLD, 4);
    held.acquire(4);
    Run queued = writ.start(QUICK, RunId.of("queued"), Map.of());

    clock.advance(Duration.ofMinutes(5));
    release.release(4);

    Run run = queued.await();
    assertSucceeded(run);
    assertThat(run.spent()).doesNotContainKey("time");
    assertThat(writ.run(RunId.of("r0")).await().spent().get("time")).isEqualByComparingTo("300");
    assertReplays(run, quick);
  }

  @Test
  void tools_that_hold_every_thread_can_each_await_a_run_of_their_own() {
    AtomicReference<Writ> writ = new AtomicReference<>();
    CountDownLatch allIn = new CountDownLatch(4);
    Flow child =
        flow("steps: [{id: a, uses: quick, with: x}, {id: b, needs: [a], uses: quick, with: y}]");
    Tool<String> delegate =
        Tool.keyed(
            "delegate",
            String.class,
            (text, call) -> {
              allIn.countDown();
              allIn.await();
              return writ.get()
                  .start(child, RunId.of("c" + call.idempotencyKey()), Map.of())
                  .await()
                  .status()
                  .toString();
            });
    writ.set(
        open(
            builder ->
                builder
                    .register(delegate, quick)
                    .limits(Limits.defaults().concurrency(4).backlog(40))));

    List<Run> parents =
        start(
            writ.get(),
            flow(
                "steps: [{id: a, uses: delegate, with: x}]\noutputs: {child: '${{ steps.a.output }}'}"),
            40);

    assertThat(parents)
        .allSatisfy(
            run -> assertThat(run.await().outputs().get("child").asText()).isEqualTo("succeeded"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closing_fails_no_run_whose_code_was_using_the_runtime(boolean fromTool)
      throws InterruptedException {
    AtomicReference<Writ> writ = new AtomicReference<>();
    Supplier<String> child =
        () -> writ.get().start(HOLD, RunId.of("child"), Map.of()).await().status().toString();
    Semaphore threw = new Semaphore(0);
    Supplier<String> awaiting =
        () -> {
          try {
            return child.get();
          } finally {
            threw.release();
          }
        };
    Tool<String> read = Tool.read("ask", String.class, text -> awaiting.get());
    Step<JsonValue> parent =
        work((input, context) -> fromTool ? context.call(read, "x") : awaiting.get(), read, hold);
    writ.set(open(parent));
    writ.get().start(WORK, ID, Map.of());
    held.acquire();

    // The child's write keeps the runtime closing until the parent's code has met that.
    CompletableFuture<Void> closed = CompletableFuture.runAsync(writ.get()::close);
    threw.acquire();
    release.release();
    closed.join();
    writ.set(open(builder -> builder.register(parent).autoResume(false)));

    assertSucceeded(writ.get().resume(ID).await());
    assertThat(calls).hasSize(1);
  }
}
