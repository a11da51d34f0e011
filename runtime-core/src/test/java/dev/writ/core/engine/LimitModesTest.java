package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Observation;
import dev.writ.ObserveRequest;
import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.replay.Replay;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.RunMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Limits in the modes that dispatch nothing, and in replay. */
class LimitModesTest extends LimitFixture {

  @Test
  void a_dry_run_reads_the_limit_counts_its_own_calls_and_reserves_nothing() {
    Writ writ = open(DAILY.formatted(""), ledger.tool());
    refund(writ, "ana", 100);
    Flow twice =
        flow(
            """
        steps:
          - {id: a, uses: pay, with: {to: ana, amount: 300}}
          - {id: b, needs: [a], uses: pay, with: {to: ana, amount: 101}}
        """);

    Run dry =
        writ.start(
                RunRequest.of(twice, RunId.of("dry"))
                    .mode(RunMode.DRY_RUN)
                    .context(Map.of("customer", "ana")))
            .await();

    assertThat(dry.effects()).extracting(Effect::decision).containsExactly("allow", "deny");
    assertThat(used(writ, "daily", "ana")).isEqualTo("100");
    assertReplays(dry, ledger.tool());
  }

  @Test
  void an_observed_call_counts_with_live_ones_if_it_went_ahead() {
    Writ writ = open(DAILY.formatted(""), ledger.tool());
    refund(writ, "ana", 100);
    Observation seen =
        writ.observe(
            ObserveRequest.named("agent").context(Map.of("customer", "ana")), RunId.of("seen"));

    assertThat(seen.call("1", "pay", Map.of("amount", 400)).decision()).isEqualTo("allow");
    assertThat(seen.call("2", "pay", Map.of("amount", 30)).decision()).isEqualTo("deny");
    assertThat(used(writ, "daily", "ana")).isEqualTo("500");
    seen.failure("1", "Declined");
    seen.result("2", "Paid all the same");

    assertThat(used(writ, "daily", "ana")).isEqualTo("130");
    assertReplays(seen.finish("done"));
    assertSound();
  }

  @Test
  void the_outcome_of_a_call_that_was_reported_twice_goes_to_the_report_that_was_allowed() {
    Writ writ = open("limits: [{name: one, tool: pay, max: 1}]", ledger.tool());
    Observation seen = writ.observe(ObserveRequest.named("agent"), ID);
    seen.call("1", "pay", Map.of("amount", 1));
    seen.call("1", "pay", Map.of("amount", 1));
    seen.failure("1", "Declined");
    assertThat(used(writ, "one")).isEqualTo("0");

    seen.call("2", "pay", Map.of("amount", 1));
    seen.call("2", "pay", Map.of("amount", 1));
    seen.result("2", "Paid");

    assertThat(used(writ, "one")).isEqualTo("1");
    assertReplays(seen.finish("done"));
  }

  @Test
  void a_transcript_counts_only_against_itself() {
    Writ writ = open(ONE, ledger.tool());
    String call =
        "{'role': 'assistant', 'tool_calls': [{'id': '1', 'function': {'name': 'pay', 'arguments': '{}'}}]}, {'role': 'tool', 'tool_call_id': '1', 'content': 'ok'}";
    List<Run> runs = new ArrayList<>();

    writ.observeText(
        ObserveRequest.named("past"),
        "{'messages': [%1$s, %1$s]}".formatted(call).replace('\'', '"'),
        runs::add);

    assertThat(runs.get(0).audit().decisions())
        .containsEntry("allow", 1L)
        .containsEntry("deny", 1L);
    assertThat(used(writ, "one")).isEqualTo("0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      max: 500, within: 1d            | true
      max: 450, within: 1d            | true
      max: 449, within: 1d            | false
      max: 500, within: 2d            | false
      max: 500, within: 1d, per: input.to | false
      """)
  void a_replay_tries_todays_limit_on_what_was_recorded(String settings, boolean same) {
    String manifest =
        "policy: {limits: [{name: l, tool: pay, sum: input.amount, %s}]}\nsteps: [{id: pay, uses: pay, with: {to: ana, amount: 225}}]";
    Writ writ = open(ledger.tool());
    Flow recorded = flow(manifest.formatted("max: 500, within: 1d"));
    writ.start(recorded, RunId.of("first"), Map.of()).await();

    Replay replay =
        envelope(run(writ, recorded)).replay(flow(manifest.formatted(settings)), ledger.tool());

    assertThat(replay.differences().isEmpty()).as("%s", replay).isEqualTo(same);
  }

  @Test
  void a_plan_lists_the_limits_of_each_step() {
    Policy policy =
        Policy.builder()
            .limit(
                "daily",
                limit ->
                    limit
                        .on("tool:pay")
                        .sum("input.amount")
                        .per("input.to")
                        .within(Duration.ofDays(1))
                        .max(500)
                        .askWhenOver()
                        .role("finance"))
            .limit("tokens", limit -> limit.counter("tokens").max(9))
            .build();
    Flow flow =
        Flow.builder("f")
            .policy(policy)
            .step("pay", "pay", step -> step.with(Ledger.payment("ana", "1")))
            .build();

    assertThat(open(ledger.tool()).plan(flow).steps().get(0).rules())
        .containsExactly(
            "ask limit daily (at most 500 of input.amount per input.to within 1d), by 1 of role finance");
  }
}
