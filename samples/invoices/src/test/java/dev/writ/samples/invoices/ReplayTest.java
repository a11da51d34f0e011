package dev.writ.samples.invoices;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.flow.Flow;
import dev.writ.replay.Verdict;
import dev.writ.tool.Step;
import dev.writ.tool.StepExecutor;
import dev.writ.tool.Tool;
import java.math.RoundingMode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Holds today's code to a run that the demo recorded, with no store and no ledger. */
class ReplayTest {
  private static final Tool.Action<Invoice> NEVER =
      invoice -> {
        throw new AssertionError("A replay paid " + invoice);
      };

  @Test
  void todays_code_and_manifest_repeat_the_recorded_run() {
    assertThatReplay("december.writ")
        .against(Flow.read(Path.of("flow.yaml")), new Payables(NEVER))
        .hasVerdict(Verdict.ACCEPTABLE)
        .called("ledger.pay", 4);
  }

  @Test
  void a_step_that_starts_to_round_amounts_fails_the_replay() {
    Tool<Invoice> pay = Tool.once("ledger.pay", Invoice.class, NEVER).returns(Ledger.Receipt.class);
    StepExecutor<Payables.Batch> rounding =
        (batch, context) ->
            batch.invoices().stream().map(due -> context.call(pay, rounded(due))).toList();
    Step<Payables.Batch> changed = Step.of("pay-each", Payables.Batch.class, rounding).tools(pay);

    assertThatThrownBy(() -> assertThatReplay("december.writ").against(changed).isAcceptable())
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll(
            "step pay, at calls['ledger.pay#1'].input.amount", "recorded: 84.2", "replayed: 85");
  }

  private static Invoice rounded(Invoice due) {
    return new Invoice(due.number(), due.supplier(), due.amount().setScale(0, RoundingMode.UP));
  }
}
