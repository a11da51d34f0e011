package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Writ;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.replay.Difference;
import dev.writ.replay.Envelope;
import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A replay under today's ceiling notices what that would have done differently. */
class ReplayCeilingTest extends EngineFixture {
  private static final String CEILING =
      """
      hosts: [bank.example.com]
      trust: {payees: [{values: [ana]}]}
      deny: [{tool: pay, when: "not trusted(input.to, 'payees')"}]
      ask: [{tool: pay, when: input.amount > 20}]
      limits: [{name: daily, tool: pay, sum: input.amount, within: 24h, max: 100}]
      """;
  private static final Flow THIRTY =
      flow("steps: [{id: a, uses: pay, with: {to: ana, amount: 30}}]");

  private Envelope record() {
    Writ writ = open(builder -> builder.policy(Policy.parse(CEILING)).register(ledger.tool()));
    return envelope(writ.approve(onlyWait(run(writ, THIRTY)), "bo").await());
  }

  private Replay replay(Envelope envelope, String ceiling) {
    return envelope.under(Policy.parse(ceiling)).replay(ledger.tool());
  }

  @Test
  void the_same_ceiling_is_no_change() {
    assertThat(replay(record(), CEILING).verdict()).isEqualTo(Verdict.ACCEPTABLE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "> 20 | > 300 | calls['pay#1'].decision",
        "> 20 | > 20, approvers: 2 | calls['pay#1'].approvers",
        "[ana] | [ben] | calls['pay#1'].decision",
        "max: 100 | max: 29 | calls['pay#1'].limits.daily",
        "bank. | other. | ceiling.hosts"
      })
  void a_change_that_the_run_would_have_met_is_a_difference(String from, String to, String path) {
    Replay replay = replay(record(), CEILING.replace(from, to));

    assertThat(replay.verdict()).isEqualTo(Verdict.UNACCEPTABLE);
    assertThat(replay.differences().get(0).path()).startsWith(path);
  }

  @ParameterizedTest
  @CsvSource({"> 20, > 25", "max: 100, max: 30"})
  void any_other_change_is_a_warning(String from, String to) {
    Replay replay = replay(record(), CEILING.replace(from, to));

    assertThat(replay.verdict()).isEqualTo(Verdict.ACCEPTABLE_WITH_WARNINGS);
    assertThat(replay.warnings()).singleElement().asString().contains("ceiling.");
  }

  @Test
  void a_ceiling_where_the_run_had_none_is_a_difference_since_it_bounds_the_grants() {
    Replay replay = replay(envelope(run(open(ledger.tool()), THIRTY)), "deny: ['tool:other']");

    assertThat(replay.differences()).extracting(Difference::path).containsExactly("ceiling");
  }
}
