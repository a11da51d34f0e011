package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonValue;
import java.time.Instant;
import java.util.List;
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

  /** What that call's tool says that it does, or the empty string. */
  String description();

  /** The schema of that call's arguments, if it is to a tool. */
  Optional<JsonValue> inputSchema();

  /** The schema of the value that answers it: a signal's, or the result of a write in doubt. */
  Optional<JsonValue> answerSchema();

  /** When it began. */
  Instant since();

  /**
   * Why it waits, for people: the {@code because} of the rule that asked or else that rule, what is
   * known about the write in doubt, or the counter, limit or pause that holds the call up.
   */
  String reason();

  /** For an approval, the {@code because} of each rule or limit that asks and has one. */
  List<String> because();

  /**
   * For a write in doubt, its look-up hook's finding that it was not applied. The runtime has not
   * accepted that, because the request may still land.
   */
  Optional<Reconciliation> finding();

  /** The counter that ran out, if this is a wait for budget. */
  Optional<String> counter();

  /** When it stops accepting an answer. For a limit, when there should be room for the call. */
  Optional<Instant> expires();

  /** Who has approved so far, if the approval needs several people. */
  List<Approver> approvedBy();

  /** Who has yet to approve. It is empty if any one person will do, and for other kinds of wait. */
  List<Needed> needed();

  /** The approvals that one rule still lacks. */
  @ImplementedByWrit
  interface Needed {

    /** How many more people must approve. */
    int people();

    /** Each must have one of these roles, unless there are none. */
    List<String> roles();

    /** Those who started the run, if the rule excludes them. */
    List<String> notBy();
  }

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

    /** A call waits for room in a limit that spans runs. It ends by itself. */
    public static final Kind LIMIT = new Kind("limit");

    /** A step waits for a child run. It ends by itself. */
    public static final Kind CHILD = new Kind("child");

    /** A call matches a rule that has been paused. */
    public static final Kind PAUSE = new Kind("pause");

    /**
     * Whether it is an approval, a signal, a write in doubt or a budget, which somebody answers.
     */
    public boolean needsPerson() {
      return equals(APPROVAL) || equals(SIGNAL) || equals(IN_DOUBT) || equals(BUDGET);
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
