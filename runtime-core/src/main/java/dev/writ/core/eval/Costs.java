package dev.writ.core.eval;

import static java.util.Objects.requireNonNullElse;

import dev.writ.core.journal.Behaviour;
import dev.writ.core.json.JsonValues;
import dev.writ.core.tool.ToolValue;
import dev.writ.flow.Budget;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the model calls of one trial and its judges cost. These are several runs in several stores,
 * which no run's budget or limit spans. Thread-safe.
 */
final class Costs {
  static final String USED_UP = "The evaluation's budget is used up. Raise it, and resume.";

  private final @Nullable BigDecimal available;
  private BigDecimal spent = BigDecimal.ZERO;
  private boolean priced = true;
  private boolean exhausted;

  /** With no amount, nothing is refused. */
  Costs(@Nullable BigDecimal available) {
    this.available = available;
  }

  /** Calls a model if its reservation fits. A reply that is lost stays charged at that. */
  <I> @Nullable Object call(ToolValue<I> model, I request, ToolCall call) throws Exception {
    BigDecimal most = model.reservation(Json.from(request)).amounts().get(Budget.MONEY);
    if (available != null && model.unpriced(Behaviour.CURRENT).isPresent()) {
      throw ToolException.notApplied(model.unpriced(Behaviour.CURRENT).orElseThrow().message());
    }
    BigDecimal reserved = requireNonNullElse(most, BigDecimal.ZERO);
    reserve(reserved);
    Optional<BigDecimal> cost = Optional.ofNullable(most);
    try {
      JsonObject reply = Json.from(model.handler().handle(request, call)).asObject();
      cost = JsonValues.section(reply, "usage").find(Budget.MONEY).map(JsonValue::asNumber);
      return reply;
    } catch (ToolException e) {
      cost = e.mayHaveChanged() ? cost : Optional.of(BigDecimal.ZERO);
      throw e;
    } finally {
      settle(reserved, cost);
    }
  }

  private synchronized void reserve(BigDecimal amount) {
    exhausted |= available != null && spent.add(amount).compareTo(available) > 0;
    if (exhausted) {
      throw ToolException.notApplied(USED_UP);
    }
    spent = spent.add(amount);
  }

  private synchronized void settle(BigDecimal reserved, Optional<BigDecimal> cost) {
    priced &= cost.isPresent();
    spent = spent.subtract(reserved).add(cost.orElse(reserved));
  }

  synchronized boolean isExhausted() {
    return exhausted;
  }

  /** Empty if a call had no price. */
  synchronized Optional<BigDecimal> spent() {
    return priced ? Optional.of(spent) : Optional.empty();
  }
}
