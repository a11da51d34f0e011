package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import dev.writ.tool.Component;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Step;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WaitingTest extends EngineFixture {
  record Answer(boolean agreed) {}

  private static final Flow RETRIED =
      flow(
          """
      steps:
        - {id: pay, uses: pay, with: {to: ana, amount: 1}, retry: {attempts: 3, backoff: 1h, maxBackoff: 90m}}
        - {id: other, uses: value}
      """);

  private final AtomicInteger dispatches = new AtomicInteger();

  private Tool<Ledger.Payment> failing(EffectKind kind, int times, ToolException error) {
    return Ledger.tool(
        kind,
        (payment, call) -> {
          if (dispatches.incrementAndGet() <= times) {
            throw error;
          }
          return ledger.pay(payment, call);
        });
  }

  private Run after(Duration time, Component... components) {
    closeAll();
    clock.advance(time);
    return open(components).run(ID).await();
  }

  private Duration left(Run run) {
    return Duration.between(clock.instant(), run.waits().get(0).expires().orElseThrow());
  }

  @Test
  void a_back_off_grows_with_jitter_survives_restarts_and_holds_up_no_other_step() {
    Tool<?> pay = failing(EffectKind.ONCE, 2, ToolException.notApplied("Busy"));

    Run first = run(open(pay), RETRIED);
    assertThat(first.waits())
        .extracting(Wait::kind, Wait::step)
        .containsExactly(tuple(Wait.Kind.TIMER, "pay"));
    assertThat(first.steps().get(1).status()).isEqualTo(RunStatus.SUCCEEDED);
    assertThat(left(first))
        .isBetween(Duration.ofMinutes(30), Duration.ofMinutes(60))
        .isNotEqualTo(Duration.ofMinutes(60));

    Run second = after(left(first), pay);
    assertThat(left(second)).isBetween(Duration.ofMinutes(45), Duration.ofMinutes(90));
    Run run = after(left(second), pay);

    assertSucceeded(run);
    assertThat(run.steps().get(0).attempts()).isEqualTo(3);
    assertThat(run.effects())
        .filteredOn(effect -> effect.tool().equals("pay"))
        .extracting(Effect::idempotencyKey)
        .hasSize(3)
        .containsOnly(ledger.keys.get(0));
    assertReplays(run, pay);
  }

  @ParameterizedTest
  @CsvSource({"READ, 3", "IDEMPOTENT, 3", "KEYED, 3", "ONCE, 1"})
  void a_failure_that_may_have_changed_something_is_retried_only_if_its_kind_allows(
      EffectKind kind, int expected) {
    Writ writ =
        open(
            builder ->
                builder
                    .clock(Clock.systemUTC())
                    .autoResume(false)
                    .register(failing(kind, 99, ToolException.failed("Exit code 1"))));

    Run run =
        run(
            writ,
            flow(
                "steps: [{id: pay, uses: pay, with: {to: ana, amount: 1}, retry: {attempts: 3, backoff: 5ms}}]"));

    assertEnded(run, RunStatus.FAILED, ErrorCode.TOOL_FAILED)
        .contains(expected == 1 ? "may have changed something" : "attempt 3");
    assertThat(dispatches).hasValue(expected);
  }

  @Test
  void a_refusal_and_a_doubt_are_never_retried() {
    Writ writ = open(ledger.tool().askWhen(payment -> true));
    assertEnded(
        writ.deny(onlyWait(run(writ, RETRIED)), "lead", "").await(),
        RunStatus.FAILED,
        ErrorCode.APPROVAL_DENIED);

    Run run =
        reopen(
                Ledger.tool(
                    EffectKind.ONCE,
                    (payment, call) -> {
                      throw new IOException("Reset " + dispatches.incrementAndGet());
                    }))
            .start(RETRIED, RunId.of("r2"), Map.of())
            .await();

    assertThat(run.doubts()).hasSize(1);
    assertThat(dispatches).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void another_attempt_gets_an_applied_write_back_and_asks_before_a_different_one(boolean same) {
    Tool<Ledger.Payment> pay = ledger.tool();
    Tool<String> quote = Tool.read("quote", String.class, name -> dispatches.incrementAndGet());
    Step<?> step =
        work(
            (input, context) -> {
              long attempt = context.call(quote, "ana").asLong();
              JsonValue receipt =
                  context.call(pay, Ledger.payment("ana", same ? "1" : "" + attempt));
              if (attempt == 1) {
                throw new IllegalStateException("The mail server is down");
              }
              return receipt;
            },
            pay,
            quote);

    Run run =
        run(
            open(builder -> builder.clock(Clock.systemUTC()).register(step)),
            flow("steps: [{id: work, uses: work, retry: {attempts: 2, backoff: 1ms}}]"));

    assertThat(ledger.rows).hasSize(1);
    assertThat(run.status()).isEqualTo(same ? RunStatus.SUCCEEDED : RunStatus.WAITING);
    assertThat(run.approvals())
        .hasSize(same ? 0 : 1)
        .allMatch(wait -> wait.reason().contains("may repeat"));
    assertReplays(run, step);
  }

  @Test
  void a_timer_survives_restarts_and_does_not_fire_early() {
    Run run =
        run(
            open(),
            flow(
                "steps: [{id: a, uses: sleep, with: {for: 2d}}, {id: b, needs: [a], uses: sleep, with: {until: '2030-02-01T00:00:00Z'}}]"));
    assertThat(left(run)).isEqualTo(Duration.ofDays(2));

    assertThat(after(Duration.ofDays(1)).waits()).extracting(Wait::step).containsExactly("a");
    assertThat(after(Duration.ofDays(1)).waits()).extracting(Wait::step).containsExactly("b");
    Run done = after(Duration.ofDays(30));

    assertSucceeded(done);
    assertReplays(done);
  }

  @Test
  void a_signal_carries_a_typed_answer_across_a_restart() {
    Run waiting =
        run(
            open(),
            flow(
                """
        steps: [{id: ask, uses: signal, with: {prompt: "How many?"}, output: {type: integer, minimum: 1}}]
        outputs: {count: "${{ steps.ask.output }}"}
        """));
    assertThat(waiting.waits())
        .extracting(Wait::kind, Wait::reason)
        .containsExactly(tuple(Wait.Kind.SIGNAL, "How many?"));
    Writ writ = reopen();

    assertRefused(ErrorCode.INVALID_INPUT, () -> writ.signal("r1", "three", "ana", ""));
    assertRefused(ErrorCode.NOT_FOUND, () -> writ.approve(onlyWait(waiting), "ana"));
    Run run = writ.signal(onlyWait(waiting), 3, "ana", "Counted").await();

    assertThat(run.outputs().get("count").asLong()).isEqualTo(3);
    assertRefused(ErrorCode.WAIT_CLOSED, () -> writ.signal("r1", 4, "bo", "")).contains("ana");
    assertReplays(run);
  }

  @Test
  void a_signal_can_expire() {
    run(open(), flow("steps: [{id: ask, uses: signal, with: {expires: 1h}}]"));

    assertEnded(after(Duration.ofHours(1)), RunStatus.FAILED, ErrorCode.TIMEOUT);
  }

  @Test
  void a_java_step_sleeps_and_waits_for_a_signal_through_its_context() {
    Step<?> step =
        work(
            (input, context) -> {
              context.sleep(Duration.ofHours(1));
              return context.signal("Agreed?", Answer.class).agreed();
            });
    run(open(step), WORK);
    String wait = onlyWait(after(Duration.ofHours(1), step));
    Writ writ = reopen(step);

    Run run = writ.signal(wait, new Answer(true), "ana", "").await();

    assertThat(run.outputs().get("result").asBoolean()).isTrue();
    assertThat(
            writ.start(RunRequest.of(WORK, RunId.of("dry")).mode(RunMode.DRY_RUN))
                .await()
                .simulatedOutputs())
        .containsExactly("result");
    assertReplays(run, step);
  }
}
