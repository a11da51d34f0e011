package dev.writ.verify;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.run.Vote;
import java.util.List;

/**
 * The arbitration SPI: combines the votes of verifiers. Writ has {@code unanimous}, {@code quorum}
 * and {@code strict_first_failure}. It must be a pure function of the poll, since it runs again in
 * replay. One that throws fails the verification, and one that passes with no verifier's pass
 * behind it does too.
 */
public interface Arbiter {
  /** The value of {@code arbiter} that selects it. */
  String id();

  /** The decision. */
  Vote decide(Poll poll);

  /** The verifiers of one decision. */
  @ImplementedByWrit
  interface Poll {
    /** Their names, in the order in which the manifest lists them. There is at least one. */
    List<String> verifiers();

    /**
     * A verifier's vote: the worst of its rules'. Its rules run when it is first asked, and
     * otherwise not at all.
     */
    Vote vote(String verifier);

    /**
     * The policy's {@code quorum}, or all of these verifiers if they are fewer; by default a
     * majority.
     */
    int quorum();
  }
}
