package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import java.time.Instant;
import java.util.Optional;

/** Something that a run needs an answer to. It survives restarts and holds no thread. */
@ImplementedByWrit
public interface Wait {
  /** All that is needed to answer it, in any process. It starts with the run's id and a colon. */
  String id();

  /** What kind of answer it needs. */
  Kind kind();

  /** The step that waits. */
  String step();

  /** The one call that an answer covers. */
  Optional<Effect> effect();

  /** The rule that asked, what is known about the write in doubt, or the counter that ran out. */
  String reason();

  /**
   * For a write in doubt, its look-up hook's finding that it was not applied. The runtime has not
   * accepted that, because the request may still land.
   */
  Optional<Reconciliation> finding();

  /** The counter that ran out, if this is a wait for budget. */
  Optional<String> counter();

  /** When it stops accepting an answer. */
  Optional<Instant> expires();

  /**
   * A kind of wait. The set is open.
   *
   * @param name as in events and on the command line
   */
  record Kind(String name) {
    /** A call needs a person's approval. */
    public static final Kind APPROVAL = new Kind("approval");

    /** A write may or may not have happened, and needs a {@link Reconciliation}. */
    public static final Kind IN_DOUBT = new Kind("in_doubt");

    /** A counter has reached its limit, which must be raised. */
    public static final Kind BUDGET = new Kind("budget");

    /** A step needs a value from a person or a system. */
    public static final Kind SIGNAL = new Kind("signal");

    /**
     * A step sleeps or backs off before another attempt, or a call waits out an outage. It ends by
     * itself when it expires.
     */
    public static final Kind TIMER = new Kind("timer");

    @Override
    public String toString() {
      return name;
    }
  }
}
