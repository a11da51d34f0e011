package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import java.util.List;
import java.util.Map;

/** What policy, budgets and rules made of a run's calls, or would make of them. Immutable. */
@ImplementedByWrit
public interface Audit {
  /**
   * How many calls to tools other than models had each decision: {@code allow}, {@code ask} and
   * {@code deny}.
   */
  Map<String, Long> decisions();

  /** What deserves a look, in the order of the calls. */
  List<Finding> findings();

  /** One thing that deserves a look. */
  @ImplementedByWrit
  interface Finding {
    /**
     * {@code deny}, {@code ask}, {@code shadow}, {@code repeated_write}, {@code budget} or {@code
     * verification}. The set is open.
     */
    String kind();

    /** The call. For the last two kinds it can be one of Writ's own. */
    Effect effect();

    /** The rule, or what is wrong. */
    String reason();
  }
}
