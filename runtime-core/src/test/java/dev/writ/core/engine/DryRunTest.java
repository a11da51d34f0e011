package dev.writ.core.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.writ.RunRequest;
import dev.writ.Writ;
import dev.writ.error.ErrorCode;
import dev.writ.flow.Flow;
import dev.writ.policy.Policy;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import dev.writ.run.RunMode;
import dev.writ.run.RunStatus;
import dev.writ.run.StepRun;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;
import java.math.BigDecimal;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class DryRunTest extends EngineFixture {
  record Order(String customer, BigDecimal total) {}

  private final AtomicInteger reads = new AtomicInteger();
  private final Tool<String> order =
      Tool.read("order", String.class, id -> reads.incrementAndGet());

  private static Run dryRun(Writ writ, Flow flow) {
    return writ.start(RunRequest.of(flow, ID).mode(RunMode.DRY_RUN)).await();
  }

  @Test
  void nothing_is_dispatched_and_what_rests_on_a_simulation_is_marked() {
    Component[] tools = {
      order.returns(Order.class).simulate(id -> new Order("ana", BigDecimal.valueOf(900))),
      ledger.tool()
    };

    Run run =
        dryRun(
            open(tools),
            flow(
                """
        policy: {ask: [{tool: pay, when: input.amount > 100}]}
        steps:
          - {id: fixed, uses: value, with: 1}
          - {id: order, uses: order, with: A-1}
          - {id: big, needs: [order], when: steps.order.output.total > 500, uses: value, with: big}
          - {id: then, needs: [big], uses: value, with: 2}
          - {id: unrelated, needs: [order], uses: value, with: 3}
          - {id: pay, needs: [order], uses: pay, with: {to: ana, amount: "${{ steps.order.output.total }}"}}
        outputs: {fixed: "${{ steps.fixed.output }}", row: "${{ steps.pay.output.row }}"}
        """));

    assertSucceeded(run);
    assertThat(reads).hasValue(0);
    assertThat(ledger.rows).isEmpty();
    assertThat(run.steps())
        .filteredOn(StepRun::simulated)
        .extracting(StepRun::id)
        .containsExactlyInAnyOrder("order", "big", "then", "pay");
    assertThat(run.effects())
        .extracting(Effect::decision, Effect::simulated, Effect::dispatches)
        .containsExactly(tuple("allow", true, 0), tuple("ask", true, 0));
    assertThat(run.simulatedOutputs()).containsExactly("row");
    assertThat(run.caveats()).singleElement().asString().contains("dry-run");
    assertReplays(run, tools);
  }

  @Test
  void a_made_up_value_does_not_fail_the_run() {
    Run run =
        dryRun(
            open(order),
            flow(
                """
        steps:
          - {id: order, uses: order, with: A-1}
          - {id: check, needs: [order], when: steps.order.output.open, uses: assert, with: {that: steps.order.output.total > 5}}
        outputs: {total: "${{ steps.order.output.total }}"}
        """));

    assertSucceeded(run);
    assertThat(run.steps().get(1).note().orElseThrow()).contains("simulated");
    assertThat(run.simulatedOutputs()).containsExactly("total");
  }

  @Test
  void a_denial_fails_a_dry_run_as_it_would_a_live_one() {
    Writ writ =
        open(
            builder ->
                builder.register(ledger.tool()).policy(Policy.builder().deny("tool:p*").build()));

    assertEnded(dryRun(writ, PAY), RunStatus.FAILED, ErrorCode.DENIED);
  }

  @Test
  void a_java_step_gets_a_sample_of_the_type_that_it_asks_for() {
    Run run =
        dryRun(
            open(
                work(
                    (input, context) -> context.call(order, "A-1", Order.class).customer(), order)),
            WORK);

    assertThat(run.outputs().get("result").asText()).isEqualTo("simulated");
    assertThat(run.simulatedOutputs()).containsExactly("result");
    assertThat(reads).hasValue(0);
  }
}
