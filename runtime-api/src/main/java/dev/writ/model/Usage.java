package dev.writ.model;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.math.BigDecimal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tokens of one call by class, as the provider reported them. Immutable. */
public final class Usage {
  private final long input;
  private final long output;
  private final long cached;
  private final long cacheWrites;
  private final long reasoning;
  private final @Nullable BigDecimal cost;

  private Usage(
      long input,
      long output,
      long cached,
      long cacheWrites,
      long reasoning,
      @Nullable BigDecimal cost) {
    if (input < 0
        || output < 0
        || cached < 0
        || cacheWrites < 0
        || reasoning < 0
        || (cost != null && cost.signum() < 0)) {
      throw new WritException(ErrorCode.INVALID_OUTPUT, "Usage cannot be negative.");
    }
    this.input = input;
    this.output = output;
    this.cached = cached;
    this.cacheWrites = cacheWrites;
    this.reasoning = reasoning;
    this.cost = cost;
  }

  /** Totals: the input includes every cached token, and the output all reasoning. */
  public static Usage of(long input, long output) {
    return new Usage(input, output, 0, 0, 0, null);
  }

  /** Every token that the model read. */
  public long input() {
    return input;
  }

  /** Every token that it wrote. */
  public long output() {
    return output;
  }

  /** The part of the input that came from a cache. */
  public long cached() {
    return cached;
  }

  /** A copy with that part. */
  public Usage cached(long tokens) {
    return new Usage(input, output, tokens, cacheWrites, reasoning, cost);
  }

  /** The part of the input that was written to a cache. */
  public long cacheWrites() {
    return cacheWrites;
  }

  /** A copy with that part. */
  public Usage cacheWrites(long tokens) {
    return new Usage(input, output, cached, tokens, reasoning, cost);
  }

  /** The part of the output that was reasoning. */
  public long reasoning() {
    return reasoning;
  }

  /** A copy with that part. */
  public Usage reasoning(long tokens) {
    return new Usage(input, output, cached, cacheWrites, tokens, cost);
  }

  /**
   * A copy that comes to at least the provider's own total. Some providers count reasoning only
   * there, so whatever the total has beyond the input and output is added to the output.
   */
  public Usage atLeast(long total) {
    long rest = Math.max(0, total - input - output);
    return new Usage(input, output + rest, cached, cacheWrites, Math.max(reasoning, rest), cost);
  }

  /** What the provider says the call cost. */
  public Optional<BigDecimal> cost() {
    return Optional.ofNullable(cost);
  }

  /** A copy with that cost. */
  public Usage cost(BigDecimal amount) {
    return new Usage(input, output, cached, cacheWrites, reasoning, amount);
  }
}
