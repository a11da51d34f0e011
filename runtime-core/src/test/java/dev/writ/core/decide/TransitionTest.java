package dev.writ.core.decide;

import static org.assertj.core.api.Assertions.assertThat;

import dev.writ.flow.Budget;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * The decider alone, with no thread, store or clock, under every order of inputs that a seed gives.
 */
class TransitionTest {
  @Test
  void random_inputs_visit_every_transition_and_break_no_promise() {
    Set<Transition> visited = EnumSet.noneOf(Transition.class);
    for (int seed = 1; seed <= Integer.getInteger("writ.seeds", 1500); seed++) {
      RandomInputs run = new RandomInputs(seed);

      run.finish();

      assertThat(run.applied).as("the writes of seed %d", seed).doesNotHaveDuplicates();
      assertThat(run.applied)
          .as("the writes of seed %d", seed)
          .doesNotContainAnyElementsOf(run.forbidden());
      assertThat(
              run.history
                  .state()
                  .spending()
                  .spent()
                  .getOrDefault(Budget.TOOL_CALLS, BigDecimal.ZERO))
          .as("the spending of seed %d", seed)
          .isLessThanOrEqualTo(
              run.history.state().spending().budget().limits().get(Budget.TOOL_CALLS));
      if (run.isLimited() && !run.wasRestored()) {
        assertThat(run.used("writes").intValueExact())
            .as("what seed %d has reserved", seed)
            .isBetween(run.applied.size(), RandomSetup.MOST_WRITES);
      }
      assertThat(run.used("rate queue")).as("the queue that seed %d leaves", seed).isZero();
      visited.addAll(run.visited);
    }
    assertThat(EnumSet.complementOf(EnumSet.copyOf(visited)))
        .as("the transitions that were never taken")
        .isEmpty();
  }
}
