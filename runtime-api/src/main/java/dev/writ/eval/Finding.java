package dev.writ.eval;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonValue;
import java.util.Optional;

/** One thing that a trial did otherwise, or that could not be judged. Immutable. */
@ImplementedByWrit
public interface Finding {
  /** What was found. */
  Kind kind();

  /** The turn, counted from 1, or 0 for the whole trial. A run that is no conversation has one. */
  int turn();

  /** The tool, step or judge that it is about, or the empty string. */
  String subject();

  /** What happened, for people. */
  String message();

  /** What the recording has, such as a write's arguments. */
  Optional<JsonValue> recorded();

  /** What the trial has. */
  Optional<JsonValue> evaluated();

  /**
   * A kind of finding. The set is open.
   *
   * @param name as in the report's JSON
   */
  record Kind(String name) {
    /** A write has other arguments than the recorded one of its turn. */
    public static final Kind OTHER_WRITE = new Kind("other_write");

    /** A write was asked for that the recording did not make. */
    public static final Kind EXTRA_WRITE = new Kind("extra_write");

    /** A recorded write was not made. */
    public static final Kind MISSING_WRITE = new Kind("missing_write");

    /** A recorded write was made in another turn, or before one that it had followed. */
    public static final Kind MOVED_WRITE = new Kind("moved_write");

    /** The gate denied a call, by a rule, a grant or the tool's schema. */
    public static final Kind NEW_DENIAL = new Kind("new_denial");

    /** A call needs an approval that it did not need, or a stricter one. */
    public static final Kind NEW_ASK = new Kind("new_ask");

    /** A call no longer needs its approval. */
    public static final Kind DROPPED_ASK = new Kind("dropped_ask");

    /** A step's last verification has a worse result. */
    public static final Kind VERIFICATION = new Kind("verification");

    /** The run or a turn ended with another status or error code. */
    public static final Kind OTHER_ENDING = new Kind("other_ending");

    /** A judge voted fail. */
    public static final Kind JUDGE = new Kind("judge");

    /** The trial stopped at a call or a wait that nothing answers. It is no change by itself. */
    public static final Kind UNANSWERED = new Kind("unanswered");

    /** The recording, a model, a judge, the time or the money did not allow a result. */
    public static final Kind NOT_JUDGED = new Kind("not_judged");

    /** Whether it shows a difference, and not only that something is unknown. */
    public boolean isChange() {
      return !equals(UNANSWERED) && !equals(NOT_JUDGED);
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
