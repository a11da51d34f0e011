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
     * What was found. The set is open.
     *
     * <ul>
     *   <li>{@code deny} or {@code ask}: a rule or limit refuses the call or asks about it. The
     *       reason gives the origin of each untrusted value.
     *   <li>{@code shadow}: what a shadowed contract would have decided.
     *   <li>{@code repeated_write}: a write has the same tool and arguments as an earlier one. An
     *       observed call is a write if the registered tool of its name is {@code once} or {@code
     *       keyed}. A call to any other tool is one if it is classified as {@code publish} or
     *       {@code external_side_effect}, or failing that, if a rule names the tool.
     *   <li>{@code budget}: this report first takes a counter past its limit.
     *   <li>{@code verification}: a decision is no pass.
     * </ul>
     */
    String kind();

    /** The call. For the last two kinds it can be one of Writ's own. */
    Effect effect();

    /** The rule, or what is wrong. */
    String reason();
  }
}
