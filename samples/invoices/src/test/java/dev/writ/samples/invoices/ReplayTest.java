package dev.writ.samples.invoices;

import static dev.writ.testkit.WritAssertions.assertThatReplay;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.model.Agent;
import dev.writ.replay.Verdict;
import org.junit.jupiter.api.Test;

/** Holds today's code to a run that the demo recorded, with no store, no ledger and no model. */
class ReplayTest {
  private final Payables payables =
      new Payables(
          DemoModel.scripted(),
          payment -> {
            throw new AssertionError("A replay paid " + payment);
          });

  @Test
  void todays_agent_and_flow_repeat_the_recorded_run() {
    assertThatReplay("december.writ")
        .against(payables.flow(), payables.agent())
        .hasVerdict(Verdict.ACCEPTABLE)
        .called("ledger.pay", 4);
  }

  @Test
  void one_changed_word_in_the_prompt_fails_with_both_versions() {
    Agent changed =
        payables.agent().instructions(Payables.INSTRUCTIONS.replace("exactly", "roughly"));

    assertThatThrownBy(() -> assertThatReplay("december.writ").against(changed).isAcceptable())
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll(
            "step agent, at calls['model:main#1'].input.instructions",
            "recorded: \"" + Payables.INSTRUCTIONS + "\"",
            "replayed: \"You support our suppliers. Pay every invoice that is due, roughly as it is listed.");
  }
}
