package dev.writ;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A run that happens elsewhere, such as in a coding harness, and is reported call by call. Writ
 * says what it would decide, and <b>the host must act on that</b>. Thread-safe. Each report is
 * durable on return, and any process can go on with the same id.
 *
 * <p>A call that was not denied counts as made, even if no result follows. With no contract, a
 * high-risk call is allowed with a reminder. Whoever goes on with the id must give the same
 * context, or gets {@code run_conflict}.
 */
@ImplementedByWrit
public interface Observation {
  /**
   * Reports a call before it is made.
   *
   * @param id the host's own, which its result names. It need not be unique.
   * @return the call with its {@linkplain Effect#decision decision} and reminders
   */
  Effect call(String id, String tool, Object input);

  /**
   * Reports the result of the latest call with this id that has none. A command's result has its
   * {@code exitCode}.
   *
   * @throws WritException {@code not_found}
   */
  void result(String id, Object output);

  /** Like {@link #result}, for a call that failed. */
  void failure(String id, String message);

  /**
   * Reports what the user wrote to the agent, for the trust sets that have the source {@code user}.
   *
   * <p>Report it before the calls that it leads to, and without any file or page that the harness
   * adds to the message.
   */
  void user(String text);

  /**
   * Reports what was spent besides tool calls, such as a model call and its tokens, by the counters
   * of a {@link Budget}.
   */
  void spent(Map<String, ? extends Number> amounts);

  /**
   * Asks whether the contract's evidence stands. Ask at the end of each turn; the run stays open.
   */
  Completion done();

  /**
   * Ends the run with its output, and waits for that to be verified. A failure is recorded, and
   * stops nothing.
   *
   * <p>Rules of the phase {@code end} see the output as {@code result}. They can make no calls, so
   * a model as judge is refused.
   */
  Run finish(Object output);

  /** The fingerprint of the contract that the run began with. */
  Optional<String> contract();

  /** The run as it stands. */
  Run run();

  /** How a task stands against its contract. */
  @ImplementedByWrit
  interface Completion {
    /** Whether nothing is missing, or the contract is only shadowed. */
    boolean isComplete();

    /** What to do about each requirement that is not met, by that requirement. */
    Map<String, String> missing();

    /**
     * The evidence that stands: its {@code kind}, its {@code source} (observed or attested) and its
     * {@code details}.
     */
    List<JsonValue> evidence();
  }
}
