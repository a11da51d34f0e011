package dev.writ.core.event;

import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import org.jspecify.annotations.Nullable;

/**
 * How a call was settled: with an output, or with a failure.
 *
 * @param told the message that a model gets for the failure
 * @param sameAs the step whose write the call repeats and was not sent for, or the empty string
 */
public record Outcome(
    @Nullable JsonValue output,
    @Nullable Failure failure,
    String told,
    boolean simulated,
    boolean mayHaveChanged,
    String sameAs) {
  /** What a model is told of a call that a person refused, before that person's own message. */
  public static final String REFUSED = "The call was refused, and was not made.";

  public static Outcome of(JsonValue output) {
    return supplied(output, false);
  }

  /** A result that Writ made itself: the time, a random value, or a dry run's stand-in. */
  public static Outcome supplied(JsonValue output, boolean simulated) {
    return new Outcome(output, null, "", simulated, true, "");
  }

  /** A failure that changed nothing, and whose message a model may be told. */
  public static Outcome refused(Failure why) {
    return failed(why, why.message(), false);
  }

  public static Outcome failed(Failure why, String told, boolean mayHaveChanged) {
    return new Outcome(null, why, told, false, mayHaveChanged, "");
  }

  /** For another call, which is answered with this outcome of a call in that step. */
  public Outcome repeatedFrom(String step) {
    return new Outcome(output, failure, told, false, output != null, step);
  }
}
