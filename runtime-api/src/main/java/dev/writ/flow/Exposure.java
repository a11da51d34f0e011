package dev.writ.flow;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonObject;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What outside text could make a flow do, as far as its plan and the host's ceiling tell. It errs
 * towards more exposure. Its {@code toString} is a report for people. Immutable.
 *
 * <p>Whatever goes into a step may come out of it, and an agent or a Java step may put all that it
 * reads into any call. The context is not outside text. Grants, contracts and rules about commands
 * are left out, since they stop only some calls. An argument is traced only if every untrusted
 * value is stopped, which a further condition such as an amount prevents.
 */
@ImplementedByWrit
public interface Exposure {

  /** Each write that each step can make, in the order of the plan. */
  List<Write> writes();

  /**
   * By counter, the most that one run can spend with nobody asked.
   *
   * <p>That is the least of the budget, a limit that counts for ever by no key that a call could
   * vary, and what the steps can add up to without the calls that are always asked about or denied.
   * Calls that are sent again after a crash or in an outage are not counted, nor is a compensation,
   * and an estimate can be overrun.
   */
  Map<String, Bound> unasked();

  /** The report as a document. Equal reports give equal documents. */
  JsonObject toJson();

  /** One tool that writes, as one step can call it. */
  @ImplementedByWrit
  interface Write {

    /** The step's path. That of its inverse starts with {@code undo:}. */
    String step();

    /** The tool's name. */
    String tool();

    /**
     * The outside text that can get into its arguments, sorted: {@code input NAME}, {@code tool
     * NAME} or {@code signal}.
     */
    List<String> sources();

    /**
     * The arguments that are always asked about or denied unless they are trusted, with their sets.
     */
    Map<String, List<String>> traced();

    /** What stands before every such call, the strongest first. */
    List<Guard> guards();

    /** The rules and limits behind those guards, for people. */
    List<String> rules();

    /** Whether outside text can get to it, and nothing stands before it. */
    default boolean isOpen() {
      return !sources().isEmpty() && guards().isEmpty();
    }
  }

  /**
   * Something that stands before a write. The set is open.
   *
   * @param name as in a report
   */
  record Guard(String name) {

    /** A rule denies every call. */
    public static final Guard DENIAL = new Guard("denial");

    /** A person is asked about every call. */
    public static final Guard PERSON = new Guard("person");

    /** A rule judges every call, and lets some pass. */
    public static final Guard RULE = new Guard("rule");

    /** Every call counts against a limit across runs. */
    public static final Guard LIMIT = new Guard("limit");

    @Override
    public String toString() {
      return name;
    }
  }

  /** An upper bound. Its {@code toString} is the amount, {@code unbounded} or {@code unknown}. */
  @ImplementedByWrit
  interface Bound {

    /** The amount, if the plan gives one. */
    Optional<BigDecimal> amount();

    /**
     * Whether a model can make it as large as it likes. With no amount it is otherwise up to Java
     * code.
     */
    boolean isUnbounded();
  }
}
