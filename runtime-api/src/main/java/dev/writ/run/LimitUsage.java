package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonObject;
import java.math.BigDecimal;

/** How much of a limit a tenant's runs have taken for one key, at one moment. Immutable. */
@ImplementedByWrit
public interface LimitUsage {

  /** What counts against the limit now, with the calls in flight and in doubt. */
  BigDecimal used();

  /** The limit's {@code max}. */
  BigDecimal max();

  /** What is not used. It is zero if approvals have let more than {@link #max} through. */
  default BigDecimal left() {
    return max().subtract(used()).max(BigDecimal.ZERO);
  }

  /** What the calls that wait for the limit need, together. */
  BigDecimal waiting();

  /** A limit that one call counts against, for that call's key. */
  @ImplementedByWrit
  interface OfCall extends LimitUsage {
    /** The limit as its policy has it, in normal form. */
    JsonObject limit();

    /** What the call takes of it. */
    BigDecimal needed();
  }
}
