package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonValue;
import java.time.Instant;
import java.util.Optional;

/**
 * What somebody said to a wait for a person, or how that wait ended without one. Immutable.
 *
 * <p>An approval that needs several people has one answer for each of them.
 */
@ImplementedByWrit
public interface Answer {
  /** The id of the wait. */
  String waitId();

  /** The kind of the wait: an approval, a signal, a write in doubt or a budget. */
  Wait.Kind kind();

  /** The step that waited. */
  String step();

  /** The call that waited, as it stands now. A budget has none. */
  Optional<Effect> effect();

  /** When the wait began. */
  Instant asked();

  /** When it was answered. */
  Instant time();

  /** What was decided. */
  Outcome outcome();

  /** Who decided, unless nobody did. A look-up hook is named as such. */
  Optional<Approver> by();

  /** The reason that they gave for the journal, or the empty string. No model has seen it. */
  String reason();

  /** The other arguments, the signal's value, the result that was found or the new limits. */
  Optional<JsonValue> value();

  /**
   * What an answer decided. The set is open.
   *
   * @param name as in the HTTP API
   */
  record Outcome(String name) {
    /** The call may go out. */
    public static final Outcome APPROVED = new Outcome("approved");

    /** One person has approved, and the wait stays open for others. */
    public static final Outcome ENDORSED = new Outcome("endorsed");

    /** Other arguments were approved, in a call of their own. */
    public static final Outcome AMENDED = new Outcome("amended");

    /** The call was refused. */
    public static final Outcome DENIED = new Outcome("denied");

    /** The step got its value. */
    public static final Outcome SIGNALLED = new Outcome("signalled");

    /** The write happened. */
    public static final Outcome APPLIED = new Outcome("applied");

    /** The write did not happen. */
    public static final Outcome NOT_APPLIED = new Outcome("not_applied");

    /** The write happened, and has been undone. */
    public static final Outcome COMPENSATED = new Outcome("compensated");

    /** The limit was raised. */
    public static final Outcome RAISED = new Outcome("raised");

    /** Nobody answered in time. */
    public static final Outcome EXPIRED = new Outcome("expired");

    /** It needs no answer any more, as after a cancel, a later message or a tool's late report. */
    public static final Outcome VOIDED = new Outcome("voided");

    @Override
    public String toString() {
      return name;
    }
  }
}
