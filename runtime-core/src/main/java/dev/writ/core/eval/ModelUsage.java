package dev.writ.core.eval;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.plan.Signature;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Dispatch;
import dev.writ.eval.Trial;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Adds up what the models of an episode used. */
final class ModelUsage {
  private static final Set<String> COUNTERS =
      Set.of(
          Budget.MODEL_CALLS,
          Budget.INPUT_TOKENS,
          Budget.OUTPUT_TOKENS,
          Budget.TOKENS,
          Budget.MONEY);

  private final Map<String, BigDecimal> amounts = new TreeMap<>();
  private boolean estimated;
  private boolean unpriced;

  /** Counts a call that has just been settled. */
  void add(CallState call, Instant settled) {
    if (call.tool().equals(Intrinsics.USAGE)) {
      call.input()
          .asObject()
          .members()
          .forEach((counter, amount) -> add(counter, amount.asNumber()));
    } else if (call.tool().startsWith(Signature.MODEL) && call.dispatches() > 0) {
      for (Dispatch dispatch : call.sent()) {
        dispatch.charged().amounts().forEach(this::add);
        estimated |= !dispatch.charged().estimated().isEmpty();
      }
      unpriced |=
          call.output().isPresent()
              && !call.lastDispatch().charged().amounts().containsKey(Budget.MONEY);
      long millis = Duration.between(call.lastDispatch().intended(), settled).toMillis();
      amounts.merge(
          Trial.MODEL_SECONDS, BigDecimal.valueOf(Math.max(0, millis), 3), BigDecimal::add);
    }
  }

  private void add(String counter, BigDecimal amount) {
    if (COUNTERS.contains(counter)) {
      amounts.merge(counter, amount, BigDecimal::add);
    }
  }

  /** Money is left out unless it covers every reply. */
  JsonObject toJson() {
    return Json.from(amounts)
        .asObject()
        .with(Budget.MONEY, unpriced ? null : amounts.get(Budget.MONEY))
        .with("estimated", estimated ? true : null);
  }
}
