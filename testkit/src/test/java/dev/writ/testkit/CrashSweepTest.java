package dev.writ.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.RunRequest;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Wait;
import dev.writ.tool.Component;
import dev.writ.tool.Step;
import dev.writ.tool.StepExecutor;
import dev.writ.tool.Tool;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;

class CrashSweepTest {
  private static final RunRequest TWO =
      Bank.request(
          """
      steps:
        - {id: a, uses: pay, with: ana}
        - {id: b, needs: [a], uses: pay, with: bo}
      outputs: {last: "${{ steps.b.output }}"}
      """);
  private static final RunRequest WORK =
      Bank.request(
          """
      steps: [{id: work, uses: work}]
      outputs: {all: "${{ steps.work.output }}"}
      """);

  private static CrashSweep<Bank> sweep(RunRequest request, Function<Bank, Component> host) {
    return CrashSweep.of(
        request, Bank::new, (bank, writ) -> writ.register(host.apply(bank)), Bank::payments);
  }

  private static Step<JsonValue> work(Bank bank, StepExecutor<JsonValue> code) {
    return Step.of("work", JsonValue.class, code).tools(bank.once());
  }

  private static AbstractThrowableAssert<?, ?> assertCatches(CrashSweep<Bank> sweep) {
    return assertThatThrownBy(sweep::verify).isInstanceOf(AssertionError.class);
  }

  @Test
  void sound_writes_survive_a_crash_on_both_sides_of_each_intent_and_of_the_end() {
    assertThat(sweep(TWO, Bank::once).verify()).isGreaterThanOrEqualTo(6);
    assertThat(sweep(TWO, Bank::keyed).verify()).isGreaterThanOrEqualTo(6);
    assertThat(sweep(TWO, bank -> bank.once().lookUp(bank::find)).verify())
        .isGreaterThanOrEqualTo(6);
  }

  @Test
  void it_approves_as_the_people_that_a_rule_needs_and_sits_out_a_limit() {
    RunRequest guarded =
        Bank.request(
                """
            context: {customer: {type: string}}
            policy:
              ask: [{tool: pay, when: "input == 'ana'", role: lead, approvers: 2, notBy: starter}]
              limits: [{name: hourly, tool: pay, per: context.customer, within: 1h, max: 1, over: wait}]
            steps:
              - {id: a, uses: pay, with: ana}
              - {id: b, needs: [a], uses: pay, with: "${{ context.customer }}"}
            """)
            .context(Map.of("customer", "bo"));
    assertThat(sweep(guarded, Bank::once).verify()).isGreaterThanOrEqualTo(6);
  }

  @Test
  void it_catches_a_write_that_is_not_as_idempotent_as_it_says() {
    assertCatches(sweep(TWO, bank -> Tool.idempotent("pay", String.class, bank::pay)))
        .hasMessageContainingAll(
            "After a crash just before the commit of",
            "effect.succeeded in a",
            "At world[1]\n  expected: \"bo\"\n  found:    \"ana\"");
  }

  @Test
  void it_catches_look_up_hooks_that_err_either_way() {
    assertCatches(
            sweep(
                TWO,
                bank ->
                    bank.once().lookUp((payee, call) -> Optional.of(Reconciliation.notApplied()))))
        .hasMessageContainingAll("just before", "At world[2]");
    assertCatches(
            sweep(
                TWO,
                bank ->
                    bank.once()
                        .lookUp(
                            (payee, call) -> Optional.of(Reconciliation.applied("paid " + payee)))))
        .hasMessageContainingAll("just after", "effect.intent in a", "found:    nothing");
  }

  @Test
  void it_catches_an_effect_that_goes_around_the_context() {
    assertCatches(
            sweep(
                WORK,
                bank ->
                    work(bank, (input, context) -> bank.pay("ana") + context.call("pay", "bo"))))
        .hasMessageContainingAll("After a crash", "At world[1]");
  }

  @Test
  void it_catches_a_step_that_cannot_repeat_its_calls() {
    CrashSweep<Bank> sweep =
        CrashSweep.of(
            WORK,
            Bank::new,
            (bank, writ) ->
                writ.register(
                    work(
                        bank,
                        (input, context) -> context.call("pay", UUID.randomUUID().toString()))),
            bank -> bank.payments.size());

    assertCatches(sweep).hasMessageContainingAll("Without a crash", "At outputs.all");
    assertCatches(sweep.ignoringOutputs())
        .hasMessageContainingAll("After a crash", "is blocked", "step_diverged");
  }

  @Test
  void approvals_timers_and_signals_are_answered() {
    RunRequest request =
        Bank.request(
            """
        policy: {ask: ['tool:pay']}
        steps: [{id: work, uses: work}]
        """);
    CrashSweep<Bank> sweep =
        sweep(
            request,
            bank ->
                work(
                    bank,
                    (input, context) -> {
                      context.sleep(Duration.ofSeconds(20));
                      context.sleep(Duration.ofDays(3));
                      return context.call("pay", context.signal("Whom?", String.class));
                    }));

    assertCatches(sweep)
        .hasMessageContainingAll("Without a crash", "waits for signal", "CrashSweep.answering");
    assertThat(
            sweep
                .answering(
                    Wait.Kind.SIGNAL,
                    (runs, wait, bank) -> runs.signal(wait.id(), "ana", "lead", ""))
                .verify())
        .isGreaterThanOrEqualTo(16);
  }

  @Test
  void parallel_writes_and_a_failed_runs_compensation_are_swept() {
    RunRequest request =
        Bank.request(
            """
        concurrency: 2
        onFailure: compensate
        steps:
          - {id: a, uses: pay, with: ana, compensate: {uses: pay, with: back}}
          - {id: b, uses: pay, with: bo}
          - {id: c, needs: [a, b], uses: assert, with: {that: false, message: Declined}}
        """);
    CrashSweep<Bank> sweep =
        CrashSweep.of(
            request,
            Bank::new,
            (bank, writ) -> writ.register(bank.once()),
            bank -> {
              assertThat(bank.payments).contains("back");
              return bank.payments.stream().sorted().toList();
            });

    assertCatches(sweep).hasMessageContainingAll("status succeeded", "Declined");
    assertThat(sweep.expectingFailure().verify()).isGreaterThanOrEqualTo(8);
  }

  @Test
  void an_answer_that_closes_nothing_ends_in_a_timeout() {
    CrashSweep<Bank> sweep = sweep(TWO, bank -> bank.once().askWhen(payee -> true));

    assertCatches(
            sweep
                .answering(Wait.Kind.APPROVAL, (runs, wait, bank) -> {})
                .timeout(Duration.ofMillis(100)))
        .hasMessageContaining("did not finish within PT0.1S");
  }
}
