package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import java.util.List;
import java.util.Locale;

/**
 * One recorded decision about a step or a run. A person's answer to an escalation is a decision of
 * its own, with no ballots.
 */
@ImplementedByWrit
public interface Verification {
  /** The step, or {@code writ.verify} at the end of the run. */
  String step();

  /** When it was made. */
  Phase phase();

  /** What was decided, and why. */
  Vote vote();

  /**
   * What followed: {@code accepted}, {@code sent_back}, {@code asked}, {@code halted} or {@code
   * recorded}.
   */
  String consequence();

  /** The vote of each rule that ran. */
  List<Ballot> ballots();

  /** The fingerprint of the verification policy. */
  String policy();

  /** When a rule runs. */
  enum Phase {
    /** Before a step does anything. There is no output yet. */
    BEFORE,
    /** When a step has its output, and before anything reads it. */
    AFTER,
    /** When every step has finished and the run would succeed. */
    END;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One rule's vote. */
  @ImplementedByWrit
  interface Ballot {
    /** The rule's id. */
    String rule();

    /** The rule's version. */
    String version();

    /** The rule's category, such as {@code evidence}. */
    String category();

    /** Its vote, after the policy's limits on randomness and cost. */
    Vote vote();
  }
}
