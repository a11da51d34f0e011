package dev.writ.core.decide;

import dev.writ.core.event.Actor;
import dev.writ.core.event.RunEvent;
import dev.writ.core.state.RunState;
import dev.writ.core.state.Spending;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import java.math.BigDecimal;
import java.util.Map;
import java.util.Optional;

/** Decides when a run waits for its budget, and what raising it does. */
final class Budgets {
  private Budgets() {}

  /** The event that opens the wait for a counter. */
  static RunEvent exhausted(RunState state, Spending.Shortfall lack, String step) {
    String reason =
        "The budget for %s is %s. The run has used %s, and needs %s more to go on."
            .formatted(
                lack.counter(),
                Json.from(lack.limit()),
                Json.from(lack.spent()),
                Json.from(lack.needed()));
    return new RunEvent.BudgetExhausted(
        state.waits().nextId(lack.counter()), lack.counter(), step, reason);
  }

  /**
   * The event that raises limits, unless it would change none. It may not lower one or set a new
   * one.
   */
  static Optional<RunEvent> raise(RunState state, Map<String, BigDecimal> totals, Actor by) {
    Map<String, BigDecimal> limits = state.spending().budget().limits();
    if (totals.isEmpty()) {
      throw new WritException(ErrorCode.INVALID_INPUT, "Name a counter to raise.");
    } else if (state.spending().hasHad(totals)) {
      return Optional.empty();
    } else if (state.status().isFinished()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Run " + state.setup().id() + " has finished, and its budget cannot change.");
    }
    totals.forEach(
        (counter, total) -> {
          if (!limits.containsKey(counter) || total.compareTo(limits.get(counter)) < 0) {
            throw new WritException(
                ErrorCode.INVALID_INPUT,
                "Cannot raise %s to %s: give a new total that is no lower. The run's limits are %s."
                    .formatted(counter, total, limits));
          }
        });
    return Optional.of(new RunEvent.BudgetRaised(totals, by));
  }
}
