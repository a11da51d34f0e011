package dev.writ.flow;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonNumber;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * The most that a run may spend, by counter. A counter without a limit is still counted. Immutable.
 *
 * <p>Besides these constants, a tool can {@code spend} counters of the host's own.
 *
 * <p>A budget that names a counter which no registered tool spends does not compile.
 *
 * <p>A call reserves 1 of each counter of calls, turns and steps, and of {@code processOutput}. It
 * reserves an input token for every three bytes, its {@code maxOutputTokens}, and the money for
 * both at the highest price. {@code files.write} and {@code artifacts.write} reserve their size. Of
 * {@code time} some must be left, and waiting and queueing do not count. Nor do calls that are
 * turned away in an outage. A call that does not fit first waits for the reservations in flight to
 * settle.
 *
 * <p>{@code cachedTokens}, {@code cacheWriteTokens} and {@code reasoningTokens} are reported too,
 * and take no limit. Usage that a provider did not report is guessed from the text's length.
 */
public final class Budget {
  /** Dispatches to models, repeats and fallbacks included. */
  public static final String MODEL_CALLS = "modelCalls";

  /** Turns of agents. */
  public static final String TURNS = "turns";

  /** Dispatches to tools other than models. */
  public static final String TOOL_CALLS = "toolCalls";

  /** Tokens that models read, cached ones included. */
  public static final String INPUT_TOKENS = "inputTokens";

  /** Tokens that models wrote, reasoning included. */
  public static final String OUTPUT_TOKENS = "outputTokens";

  /** Input and output tokens together. */
  public static final String TOKENS = "tokens";

  /** The cost of model calls, in the currency of the host's price list. */
  public static final String MONEY = "money";

  /** Seconds in which a step was executing. */
  public static final String TIME = "time";

  /** Bytes that processes printed. */
  public static final String PROCESS_OUTPUT = "processOutput";

  /** Bytes stored as artifacts. */
  public static final String ARTIFACT_BYTES = "artifactBytes";

  /** Steps begun, after expansion. */
  public static final String STEPS = "steps";

  private final Map<String, BigDecimal> limits;

  private Budget(Map<String, BigDecimal> limits) {
    this.limits = Collections.unmodifiableMap(limits);
  }

  /** A budget with no limit. */
  public static Budget unlimited() {
    return new Budget(Map.of());
  }

  /** A copy with a limit on a counter. */
  public Budget limit(String counter, long most) {
    return limit(counter, BigDecimal.valueOf(most));
  }

  /** A copy with a limit on a counter, such as {@code money}, that has fractions. */
  public Budget limit(String counter, BigDecimal most) {
    if (most.signum() < 0) {
      throw new WritException(
          ErrorCode.INVALID_INPUT, "The limit on " + counter + " cannot be negative.");
    }
    Map<String, BigDecimal> copy = new TreeMap<>(limits);
    copy.put(counter, new JsonNumber(most).value());
    return new Budget(copy);
  }

  /** A copy with a limit on active time. */
  public Budget time(Duration most) {
    return limit(TIME, BigDecimal.valueOf(most.toMillis(), 3));
  }

  /** The limits, by counter. */
  public Map<String, BigDecimal> limits() {
    return limits;
  }

  @Override
  public String toString() {
    return limits.toString();
  }
}
