package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.Derivation;
import dev.writ.Writ;
import dev.writ.flow.Budget;
import dev.writ.flow.Flow;
import dev.writ.run.Run;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import dev.writ.spi.Store;
import dev.writ.tool.EffectKind;
import dev.writ.tool.Tool;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class DerivedSpendingTest extends EngineFixture {
  private static final String THREE =
      """
      budget: {euros: %s}
      steps:
        - id: a
          uses: pay
          foreach: {items: [ana, bo, cy], maxItems: 3}
          with: {to: "${{ item }}", amount: 150}
      """;

  private final Tool<Ledger.Payment> pay = ledger.tool().spends("euros", Ledger.Payment::amount);

  private Run cancelAndDerive(RunId source, Derivation request) {
    Writ writ = reopen(pay);
    writ.cancel(source, "ops", "").await();
    return writ.derive(request, "ops", "").await();
  }

  @Test
  void no_chain_of_retries_repairs_and_forks_spends_a_cap_twice() {
    Flow flow = flow(THREE.formatted(300));
    Run run = run(open(pay), flow);

    for (Function<RunId, Derivation> kind :
        List.<Function<RunId, Derivation>>of(
            Derivation::retry,
            id -> Derivation.repair(id, flow),
            Derivation::retry,
            Derivation::fork)) {
      run = cancelAndDerive(run.id(), kind.apply(run.id()));

      assertThat(run.waits()).extracting(Wait::kind).containsExactly(Wait.Kind.BUDGET);
      assertThat(run.spent().get("euros")).isEqualByComparingTo("300");
      assertReplays(run, pay);
    }
    assertThat(ledger.rows).hasSize(2);
  }

  @Test
  void a_raised_limit_stays_raised_unless_a_repair_sets_another() {
    Writ writ = open(pay);
    run(writ, flow(THREE.formatted(100)));
    writ.raiseBudget(ID, Budget.unlimited().limit("euros", 300), "cfo", "").await();

    Run retry = cancelAndDerive(ID, Derivation.retry(ID));
    Run repair =
        cancelAndDerive(retry.id(), Derivation.repair(retry.id(), flow(THREE.formatted(450))));

    assertThat(retry.budget().limits().get("euros")).isEqualByComparingTo("300");
    assertSucceeded(repair);
    assertThat(repair.spent().get("euros")).isEqualByComparingTo("450");
  }

  @Test
  void a_reused_step_is_not_paid_for_again() {
    run(
        open(pay),
        flow(
            """
        budget: {euros: 1}
        steps:
          - {id: a, uses: pay, with: {to: ana, amount: 1}}
          - {id: b, needs: [a], uses: pay, with: {to: bo, amount: 1}}
        """));

    assertThat(cancelAndDerive(ID, Derivation.retry(ID)).spent().get(Budget.STEPS))
        .isEqualByComparingTo("3");
  }

  @Test
  void two_flows_with_one_run_id_send_different_keys_and_a_renaming_repair_keeps_its_own() {
    String steps = "steps: [{id: a, uses: pay, with: {to: ana, amount: 1}}]";
    Tool<?> refusing =
        Ledger.tool(
            EffectKind.KEYED,
            (payment, call) -> {
              ledger.pay(payment, call);
              throw ToolException.failed("Try later");
            });
    Flow bonus = Flow.parse("writ: 1\nname: bonus\n" + steps);
    run(open(builder -> builder.store(Store.inMemory()).register(refusing)), bonus);
    Writ writ = open(refusing);
    run(writ, flow(steps));

    writ.derive(Derivation.repair(ID, bonus), "ops", "").await();

    assertThat(ledger.keys).hasSize(3);
    assertThat(ledger.keys.get(2)).isEqualTo(ledger.keys.get(1)).isNotEqualTo(ledger.keys.get(0));
  }
}
