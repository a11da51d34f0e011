package dev.writ.testkit;

import dev.writ.replay.Replay;
import dev.writ.replay.Verdict;
import org.assertj.core.api.AbstractAssert;

/** Assertions on a replay. A failure shows the verdict, the difference and every warning. */
public final class ReplayAssert extends AbstractAssert<ReplayAssert, Replay> {
  ReplayAssert(Replay replay) {
    super(replay, ReplayAssert.class);
  }

  /** Nothing differed and the recorded run is certifiable. There may be warnings. */
  public ReplayAssert isAcceptable() {
    return check(actual.verdict().isAcceptable(), "to be acceptable");
  }

  /** Nothing differed, whether or not the recorded run is certifiable. */
  public ReplayAssert hasNoDifference() {
    return check(actual.differences().isEmpty(), "to have no difference");
  }

  /** Something differed. */
  public ReplayAssert isUnacceptable() {
    return hasVerdict(Verdict.UNACCEPTABLE);
  }

  /** The verdict is exactly this one, so {@code ACCEPTABLE} allows no warning. */
  public ReplayAssert hasVerdict(Verdict verdict) {
    return check(actual.verdict() == verdict, "to have the verdict " + verdict);
  }

  /**
   * This many calls reached the tool. One that was denied, refused or simulated does not count, and
   * one that was sent again counts once. It fails on a replay that differed: that stopped early.
   */
  public ReplayAssert called(String tool, int times) {
    check(actual.differences().isEmpty(), "to reach its end, so that its calls can be counted");
    return check(
        Texts.sent(actual.effects(), tool).size() == times,
        Texts.toCall(actual.effects(), tool, times));
  }

  private ReplayAssert check(boolean holds, String expectation) {
    if (holds) {
      return this;
    }
    StringBuilder found = new StringBuilder("Verdict: " + actual.verdict());
    actual.differences().forEach(difference -> found.append("\nDifference: ").append(difference));
    actual.warnings().forEach(warning -> found.append("\nWarning: ").append(warning));
    throw failure("%nExpected the replay %s.%n%s", expectation, found);
  }
}
