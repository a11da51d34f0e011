package dev.writ.testkit;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.eval.EvalReport;
import dev.writ.eval.Finding;
import dev.writ.eval.Trial;
import java.math.BigDecimal;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractAssert;

/**
 * Thresholds for an evaluation. A failure shows its totals and first findings.
 *
 * <p>A trial that was not judged to its end may hide anything. So it never counts as the same, and
 * a bound on findings or usage fails while there is one, unless {@link #allowingIncomplete} says
 * otherwise.
 */
public final class EvalAssert extends AbstractAssert<EvalAssert, EvalReport> {
  private int allowedIncomplete;

  EvalAssert(EvalReport report) {
    super(report, EvalAssert.class);
  }

  /** Every trial ran to its end, and has no finding. */
  public EvalAssert isSame() {
    return isSameInAtLeast(1);
  }

  /** At least this share of the trials, above 0 and up to 1, were the same. */
  public EvalAssert isSameInAtLeast(double share) {
    return check(
        actual.same().share() >= checked(share),
        "a share of at least " + share + " to be the same");
  }

  /**
   * The whole 95% interval of that share lies at or above this one, which takes enough recordings.
   */
  public EvalAssert isConfidentlySameInAtLeast(double share) {
    return check(
        actual.same().low() >= checked(share), "the interval to begin at " + share + " or above");
  }

  private static double checked(double share) {
    if (!(share > 0 && share <= 1)) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "A share is above 0 and at most 1, such as 0.95. Found " + share + ".");
    }
    return share;
  }

  /**
   * Lets the checks that follow pass although up to so many trials were not judged to their end.
   */
  public EvalAssert allowingIncomplete(int trials) {
    allowedIncomplete = trials;
    return this;
  }

  /** There is no finding of these kinds. */
  public EvalAssert hasNo(Finding.Kind kind, Finding.Kind... others) {
    Stream.concat(Stream.of(kind), Stream.of(others)).forEach(each -> hasAtMost(0, each));
    return this;
  }

  /** There are at most so many findings of this kind. */
  public EvalAssert hasAtMost(int findings, Finding.Kind kind) {
    long found = actual.count(kind);
    check(
        found <= findings,
        "at most %s of the finding %s, but found %s".formatted(findings, kind, found));
    return isCompleteEnough();
  }

  /**
   * The complete trials used at most so many times what their recordings did of a {@linkplain
   * Trial#usage counter}. It fails if either amount is unknown.
   */
  public EvalAssert usesAtMost(double times, String counter) {
    isCompleteEnough();
    BigDecimal now = actual.usage().get(counter);
    BigDecimal then = actual.recordedUsage().get(counter);
    if (now == null || then == null) {
      return check(false, "the trials and their recordings to have the counter " + counter);
    }
    return check(
        now.compareTo(then.multiply(BigDecimal.valueOf(times))) <= 0,
        "at most %s times the recorded %s".formatted(times, counter));
  }

  private EvalAssert isCompleteEnough() {
    long incomplete = actual.trials().stream().filter(trial -> !trial.isComplete()).count();
    return check(
        incomplete <= allowedIncomplete,
        "at most %s incomplete trials, but found %s. Give stand-ins, or use allowingIncomplete"
            .formatted(allowedIncomplete, incomplete));
  }

  private EvalAssert check(boolean holds, String expectation) {
    if (holds) {
      return this;
    }
    throw failure("%nExpected %s.%n%s", expectation, actual);
  }
}
