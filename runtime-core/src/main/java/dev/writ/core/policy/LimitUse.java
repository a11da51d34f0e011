package dev.writ.core.policy;

import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What one call needs of one limit, and what that limit showed. The journal records it, so the
 * verdict can be worked out again with no store.
 *
 * @param key the fingerprint of the values of the limit's {@code per}
 * @param counter the budget's counter that the amount follows, or the empty string
 * @param used by other calls, within the window
 * @param ahead what the calls that have waited longer need
 * @param renewed whether an earlier dispatch of this write holds the amount already
 */
public record LimitUse(
    String limit,
    String key,
    BigDecimal amount,
    String counter,
    @Nullable Duration within,
    BigDecimal max,
    Limit.Over over,
    BigDecimal used,
    BigDecimal ahead,
    boolean renewed) {

  /**
   * The name under which a store counts the calls that wait for the limit. No limit can have it.
   */
  public String queue() {
    return limit + " queue";
  }

  /** Whether the call has to find room. */
  public boolean needsRoom() {
    return amount.signum() > 0 && !renewed;
  }

  /** By how much the call would pass the limit. It fits unless this is positive. */
  public BigDecimal excess() {
    return used.add(ahead).add(amount).subtract(max);
  }

  public boolean isOver() {
    return needsRoom() && excess().signum() > 0;
  }

  /** Whether it is over, and waiting can mend that. */
  public boolean waits() {
    return isOver() && over == Limit.Over.WAIT && amount.compareTo(max) <= 0;
  }

  public boolean sharesMeterWith(LimitUse other) {
    return limit.equals(other.limit) && key.equals(other.key);
  }

  public LimitUse needing(BigDecimal other, boolean isRenewed) {
    return new LimitUse(limit, key, other, counter, within, max, over, used, ahead, isRenewed);
  }

  public LimitUse finding(BigDecimal isUsed, BigDecimal isAhead) {
    return new LimitUse(limit, key, amount, counter, within, max, over, isUsed, isAhead, renewed);
  }
}
