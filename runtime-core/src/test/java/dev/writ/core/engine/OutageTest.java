package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.model.Agent;
import dev.writ.model.Message;
import dev.writ.model.Model;
import dev.writ.model.ModelClient;
import dev.writ.model.ModelReply;
import dev.writ.model.ModelRequest;
import dev.writ.model.Usage;
import dev.writ.run.Reconciliation;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A receiver that is down makes a run wait, and never fails it. */
class OutageTest extends EngineFixture {
  private static final Flow CALL =
      flow("budget: {toolCalls: 3}\nsteps: [{id: a, uses: call, with: x}]");

  private final List<String> keys = new CopyOnWriteArrayList<>();
  private volatile Exception trouble = ToolException.unavailable("The bank is closed.");

  private Tool<String> tool(EffectKind kind) {
    return Tool.of(
        "call",
        kind,
        String.class,
        (text, call) -> {
          keys.add(call.idempotencyKey());
          if (trouble != null) {
            throw trouble;
          }
          return "done";
        });
  }

  /**
   * The run when it next comes to rest. Unlike {@code await()}, this does not wait for a timer that
   * is near.
   */
  private static Run rest(Writ writ, RunId id) {
    for (Run run = writ.run(id); ; ) {
      try {
        return run.await(Duration.ofMillis(5));
      } catch (WritException e) {
        assertThat(e.code()).isEqualTo(ErrorCode.TIMEOUT);
      }
    }
  }

  private static Run begin(Writ writ, Flow flow) {
    return rest(writ, writ.start(flow, ID, Map.of()).id());
  }

  private Duration delay(Run run) {
    assertThat(run.waits()).as("%s", run).extracting(Wait::kind).containsExactly(Wait.Kind.TIMER);
    return Duration.between(clock.instant(), run.waits().get(0).expires().orElseThrow());
  }

  private Run afterBackOff(Writ writ, Run run) {
    clock.advance(delay(run));
    return rest(writ, run.id());
  }

  private Run untilNoTimer(Writ writ, Run first) {
    Run run = first;
    while (run.waits().stream().anyMatch(wait -> wait.kind().equals(Wait.Kind.TIMER))) {
      run = afterBackOff(writ, run);
    }
    return run;
  }

  @ParameterizedTest
  @EnumSource(EffectKind.class)
  void a_call_that_is_turned_away_waits_through_restarts_and_counts_once(EffectKind kind) {
    Writ writ = open(tool(kind));
    Run run = begin(writ, CALL);
    assertThat(run.waits().get(0).reason())
        .contains(
            "call is unavailable",
            "The bank is closed.",
            run.waits().get(0).expires().orElseThrow().toString());
    assertThat(run.waits().get(0).effect().orElseThrow().tool()).isEqualTo("call");

    for (int i = 0; i < 12; i++) {
      long least = Math.min(500L << i, 150_000);
      assertThat(delay(run).toMillis()).isBetween(least, 2 * least);
      writ = i % 4 == 0 ? reopen(tool(kind)) : writ;
      run = afterBackOff(writ, run);
    }
    trouble = null;
    run = afterBackOff(writ, run);

    assertSucceeded(run);
    assertThat(keys).hasSize(14).containsOnly(keys.get(0));
    assertThat(run.spent().get("toolCalls")).isEqualByComparingTo("1");
    assertReplays(run, tool(kind));
  }

  static Stream<Arguments> lostReplies() {
    return Stream.of(
        Arguments.of(EffectKind.READ, new ConnectException("refused")),
        Arguments.of(EffectKind.KEYED, new IOException("reset")),
        Arguments.of(EffectKind.IDEMPOTENT, new IllegalStateException(new TimeoutException())),
        Arguments.of(EffectKind.READ, new SQLTransientConnectionException("The pool is empty")));
  }

  @ParameterizedTest
  @MethodSource("lostReplies")
  void a_call_that_is_safe_to_repeat_backs_off_when_its_replies_keep_getting_lost(
      EffectKind kind, Exception lost) {
    trouble = lost;
    Writ writ = open(tool(kind));
    Run run = begin(writ, CALL);
    assertThat(keys).hasSize(3);

    for (int i = 0; i < 5; i++) {
      run = afterBackOff(writ, run);
    }
    assertThat(keys).hasSize(8);
    trouble = null;

    assertSucceeded(afterBackOff(writ, run));
  }

  @Test
  void a_once_write_whose_reply_is_lost_is_in_doubt_even_in_an_outage() {
    Writ writ = open(tool(EffectKind.ONCE));
    Run run = begin(writ, CALL);
    trouble = new IOException("reset", ToolException.unavailable("502"));

    assertThat(afterBackOff(writ, run).doubts()).hasSize(1);
    assertThat(keys).hasSize(2);
  }

  @Test
  void a_hook_that_meets_the_outage_too_is_asked_again_until_it_can_tell() {
    trouble = new IOException("reset");
    AtomicInteger asked = new AtomicInteger();
    Tool<String> tool =
        tool(EffectKind.ONCE)
            .lookUp(
                (text, call) -> {
                  if (asked.incrementAndGet() < 10) {
                    throw ToolException.unavailable("The bank is closed.");
                  }
                  return Optional.of(Reconciliation.applied("done"));
                });
    Writ writ = open(tool);

    Run run = begin(writ, CALL);
    for (int i = 1; i < 10; i++) {
      assertThat(run.doubts()).hasSize(1);
      assertThat(asked).hasValue(i);
      clock.advance(Duration.ofMinutes(5));
      run = rest(writ, ID);
    }

    assertSucceeded(run);
    assertThat(keys).hasSize(1);
  }

  @Test
  void a_fault_of_the_call_itself_is_no_outage() {
    trouble = new NoSuchFileException("orders.csv");
    assertEnded(begin(open(tool(EffectKind.READ)), CALL), RunStatus.FAILED, ErrorCode.TOOL_FAILED);

    trouble = new IllegalStateException("a bug");
    Writ writ = reopen(tool(EffectKind.KEYED));
    assertThat(writ.start(CALL, RunId.of("r2"), Map.of()).await().doubts()).hasSize(1);
    assertThat(keys).hasSize(6);
  }

  @Test
  void the_delay_that_a_receiver_asks_for_is_kept_and_runs_do_not_return_together() {
    trouble = ToolException.unavailable("429", Duration.ofMinutes(20));
    Writ writ = open(tool(EffectKind.READ));

    List<Long> seconds =
        IntStream.range(0, 40)
            .mapToObj(n -> delay(writ.start(CALL, RunId.of("r" + n), Map.of()).await()).toSeconds())
            .toList();

    assertThat(seconds).allMatch(delay -> delay >= 1200 && delay <= 1500);
    assertThat(seconds.stream().map(delay -> delay / 60).distinct()).hasSize(5);
  }

  @ParameterizedTest
  @EnumSource(
      value = EffectKind.class,
      names = {"ONCE", "KEYED"})
  void after_a_day_the_run_is_blocked_and_a_resume_gives_it_another(EffectKind kind) {
    trouble = kind == EffectKind.KEYED ? new IOException("reset") : trouble;
    Writ writ = open(tool(kind));
    Instant began = clock.instant();

    Run run = untilNoTimer(writ, begin(writ, CALL));

    assertEnded(run, RunStatus.BLOCKED, ErrorCode.TOOL_UNAVAILABLE).contains(began.toString());
    assertThat(Duration.between(began, clock.instant()))
        .isBetween(Duration.ofHours(24), Duration.ofHours(24).plusMinutes(5));
    writ.raiseBudget(ID, Budget.unlimited().limit("toolCalls", 4), "ops", "");
    run = rest(writ, writ.resume(ID).id());
    assertThat(delay(run)).isLessThanOrEqualTo(Duration.ofSeconds(1));
    trouble = null;
    assertSucceeded(afterBackOff(writ, run));
  }

  @Test
  void the_time_without_a_runtime_is_no_part_of_that_day() {
    begin(open(tool(EffectKind.ONCE)), CALL);
    closeAll();
    clock.advance(Duration.ofHours(30));

    assertThat(rest(open(tool(EffectKind.ONCE)), ID).status()).isEqualTo(RunStatus.WAITING);
    assertThat(keys).hasSize(2);
  }

  @Test
  void a_resume_ends_the_back_off_and_a_repeated_start_does_not() {
    trouble = ToolException.unavailable("429", Duration.ofHours(1));
    Writ writ = open(tool(EffectKind.ONCE));
    begin(writ, CALL);
    trouble = null;

    assertThat(begin(writ, CALL).status()).isEqualTo(RunStatus.WAITING);
    assertSucceeded(writ.resume(ID).await());
  }

  @Test
  void a_cancel_leaves_a_doubt_only_if_a_reply_was_lost() {
    Writ writ = open(tool(EffectKind.KEYED));
    begin(writ, CALL);
    assertThat(writ.cancel(ID, "ops", "").await().waits()).isEmpty();

    trouble = new IOException("reset");
    RunId other = RunId.of("r2");
    Run lost = rest(writ, writ.start(CALL, other, Map.of()).id());
    trouble = ToolException.unavailable("down");
    afterBackOff(writ, lost);

    assertThat(writ.cancel(other, "ops", "").await().waits())
        .extracting(Wait::kind)
        .containsExactly(Wait.Kind.IN_DOUBT);
  }

  @Test
  void a_tool_that_bounds_its_dispatches_gives_up() {
    Writ writ = open(tool(EffectKind.ONCE).maxDispatches(5));

    assertEnded(
        untilNoTimer(writ, begin(writ, CALL)), RunStatus.FAILED, ErrorCode.TOOL_UNAVAILABLE);
    assertThat(keys).hasSize(5);

    trouble = ToolException.unavailable("429", Duration.ofSeconds(61));
    assertEnded(
        writ.start(CALL, RunId.of("r2"), Map.of()).await(),
        RunStatus.FAILED,
        ErrorCode.TOOL_UNAVAILABLE);
    assertThat(keys).hasSize(6);
  }

  @ParameterizedTest
  @EnumSource(
      value = EffectKind.class,
      names = {"READ", "KEYED"})
  void closing_uses_up_no_dispatch(EffectKind kind) throws InterruptedException {
    Semaphore sent = new Semaphore(0);
    Tool<String> stuck =
        Tool.of(
                "call",
                kind,
                String.class,
                (text, call) -> {
                  sent.release();
                  new CountDownLatch(1).await();
                  return "never";
                })
            .maxDispatches(1);
    for (int i = 0; i < 5; i++) {
      Writ writ = open(builder -> builder.register(stuck).closeTimeout(Duration.ZERO));
      writ.start(flow("steps: [{id: a, uses: call, with: x}]"), ID, Map.of());
      sent.acquire();
      writ.close();
    }
    trouble = null;

    assertSucceeded(open(tool(kind).maxDispatches(1)).run(ID).await());
  }

  /** A provider whose state the test sets. */
  private static final class Provider implements ModelClient {
    final AtomicInteger requests = new AtomicInteger();
    volatile Callable<?> before =
        () -> {
          throw ToolException.notApplied("503").withCode(ErrorCode.PROVIDER_UNAVAILABLE);
        };

    @Override
    public String model() {
      return "some-model";
    }

    @Override
    public ModelReply complete(ModelRequest request, ToolCall call) throws Exception {
      requests.incrementAndGet();
      before.call();
      return ModelReply.of(Message.assistant("Hello", List.of())).usage(Usage.of(10, 5));
    }

    Provider up() {
      before = () -> null;
      return this;
    }
  }

  private static Run begin(Writ writ, Agent agent) {
    return rest(writ, writ.start(agent, ID, "Hi").id());
  }

  @Test
  void a_providers_refusals_cost_no_tokens_and_its_lost_replies_are_asked_for_less_often() {
    Provider provider = new Provider();
    Agent agent = Agent.named("a").model(Model.of("m", provider));
    Writ writ = open(agent);
    Run run = afterBackOff(writ, afterBackOff(writ, begin(writ, agent)));
    assertThat(run.spent()).doesNotContainKey("tokens");

    provider.before =
        () -> {
          throw new IOException("The stream broke.");
        };
    run = untilNoTimer(writ, run);

    assertEnded(run, RunStatus.BLOCKED, ErrorCode.PROVIDER_UNAVAILABLE);
    assertThat(provider.requests.get()).isBetween(24, 64);
    provider.up();
    assertSucceeded(writ.resume(ID).await());
  }

  @Test
  void a_bug_in_a_models_client_is_no_outage() {
    Provider provider = new Provider();
    provider.before = () -> List.of().get(0);
    Agent agent = Agent.named("a").model(Model.of("m", provider));

    assertThat(begin(open(agent), agent).status()).isEqualTo(RunStatus.FAILED);
    assertThat(provider.requests).hasValue(3);
  }

  @Test
  void a_fallback_takes_over_within_seconds() {
    Provider first = new Provider();
    first.before =
        () -> {
          throw ToolException.unavailable("503");
        };
    Agent agent =
        Agent.named("a")
            .model(Model.of("m", first))
            .fallback(Model.of("spare", new Provider().up()));
    Writ writ = open(agent);
    Instant began = clock.instant();

    Run run = untilNoTimer(writ, begin(writ, agent));

    assertSucceeded(run);
    assertThat(first.requests).hasValue(4);
    assertThat(Duration.between(began, clock.instant())).isLessThanOrEqualTo(Duration.ofSeconds(7));
    assertReplays(run, agent);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void when_every_model_is_down_whichever_comes_back_answers(int back) {
    List<Provider> providers = List.of(new Provider(), new Provider());
    Agent agent =
        Agent.named("a")
            .model(Model.of("m", providers.get(0)))
            .fallback(Model.of("spare", providers.get(1)));
    Writ writ = open(agent);
    Run run = begin(writ, agent);
    while (providers.get(1).requests.get() < 10) {
      run = afterBackOff(writ, run);
    }
    providers.get(back).up();

    run = untilNoTimer(writ, run);

    assertSucceeded(run);
    assertReplays(run, agent);
  }

  @Test
  void models_that_stay_down_block_the_run_unless_each_bounds_its_retries() {
    Provider first = new Provider();
    Provider spare = new Provider();
    Agent agent = Agent.named("a").model(Model.of("m", first)).fallback(Model.of("spare", spare));
    Writ writ = open(agent);
    assertEnded(
        untilNoTimer(writ, begin(writ, agent)), RunStatus.BLOCKED, ErrorCode.PROVIDER_UNAVAILABLE);
    writ.cancel(ID, "ops", "").await();

    agent =
        Agent.named("b")
            .model(Model.of("m", first).maxRetries(0))
            .fallback(Model.of("spare", spare).maxRetries(0));
    assertEnded(
        reopen(agent).start(agent, RunId.of("r2"), "Hi").await(),
        RunStatus.FAILED,
        ErrorCode.PROVIDER_UNAVAILABLE);
  }

  @Test
  void a_model_call_in_flight_gets_the_close_timeout() throws Exception {
    CountDownLatch asked = new CountDownLatch(1);
    CountDownLatch reply = new CountDownLatch(1);
    Provider provider = new Provider();
    provider.before =
        () -> {
          asked.countDown();
          reply.await();
          return null;
        };
    Agent agent = Agent.named("a").model(Model.of("m", provider));
    Writ writ = open(agent);
    Run run = writ.start(agent, ID, "Hi");
    asked.await();

    CompletableFuture<Void> closed = CompletableFuture.runAsync(writ::close);
    assertRefused(ErrorCode.CLOSED, run::await);
    reply.countDown();
    closed.get();

    assertSucceeded(open(agent).run(ID).await());
    assertThat(provider.requests).hasValue(1);
  }
}
