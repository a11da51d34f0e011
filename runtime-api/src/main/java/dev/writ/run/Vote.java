package dev.writ.run;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a rule, a verifier or an arbiter says, and why. Immutable. */
public final class Vote {
  private static final Vote PASS = new Vote(Result.PASS, List.of());

  private final Result result;
  private final List<String> reasons;

  /** From best to worst. */
  public enum Result {
    /** It holds. */
    PASS,
    /** A person must decide. */
    ESCALATE,
    /** It does not hold. */
    FAIL;

    /** The name in events and on the command line. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private Vote(Result result, List<String> reasons) {
    this.result = requireNonNull(result, "result");
    this.reasons = List.copyOf(reasons);
  }

  /** A pass. */
  public static Vote pass() {
    return PASS;
  }

  /** A failure. An agent that is sent back reads the reason, so say what to change. */
  public static Vote fail(String reason) {
    return new Vote(Result.FAIL, List.of(reason));
  }

  /** A question for a person, who reads the reason. */
  public static Vote escalate(String reason) {
    return new Vote(Result.ESCALATE, List.of(reason));
  }

  /** A vote with any number of reasons. */
  public static Vote of(Result result, List<String> reasons) {
    return new Vote(result, reasons);
  }

  /** The result. */
  public Result result() {
    return result;
  }

  /** Why. */
  public List<String> reasons() {
    return reasons;
  }

  /** The worse of the two results, with the reasons of each vote that is no pass. */
  public Vote and(Vote other) {
    return new Vote(
        result.compareTo(other.result) >= 0 ? result : other.result,
        Stream.of(this, other)
            .filter(vote -> vote.result != Result.PASS)
            .flatMap(vote -> vote.reasons.stream())
            .toList());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Vote that && result == that.result && reasons.equals(that.reasons);
  }

  @Override
  public int hashCode() {
    return Objects.hash(result, reasons);
  }

  @Override
  public String toString() {
    return result + (reasons.isEmpty() ? "" : ": " + String.join(" ", reasons));
  }
}
