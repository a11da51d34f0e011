package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import java.util.List;
import java.util.Optional;

/** One tool call that a step asked for, whether or not it was dispatched. Immutable. */
@ImplementedByWrit
public interface Effect {
  /** The step that asked. */
  String step();

  /** The tool's name. */
  String tool();

  /** The arguments as rules, the approver and the tool saw them. */
  JsonValue input();

  /**
   * What the rules decided when the call was first made, or a limit if that was stricter: {@code
   * allow}, {@code ask} or {@code deny}.
   */
  String decision();

  /** The rule or reason behind {@code ask} or {@code deny}. */
  Optional<String> rule();

  /**
   * What a contract says in prose, if the call is a risky one. An agent reads it with the result.
   */
  default List<String> reminders() {
    return List.of();
  }

  /**
   * Whether an approver chose its arguments, in place of those that the step gave. The call that it
   * replaces is an effect of its own, which failed with {@code approval_amended}.
   */
  default boolean amended() {
    return false;
  }

  /**
   * Its values that were checked against trust sets, the untrusted first. Of each kind there are at
   * most 20.
   */
  default List<Trace> traces() {
    return List.of();
  }

  /** What a shadowed contract would have decided, if not {@code allow}. */
  default Optional<String> shadow() {
    return Optional.empty();
  }

  /**
   * The key that every dispatch carries, by which the receiver may know the call. A call to a step
   * has none, and gives the empty string.
   */
  String idempotencyKey();

  /** How many intents were recorded. The call was sent at most this often. */
  int dispatches();

  /** The result, if the call succeeded, was reconciled as applied or was simulated. */
  Optional<JsonValue> output();

  /** Why the call was refused or failed, for operators. */
  Optional<Failure> failure();

  /**
   * The failure as a model may be told it. It has no text of an unexpected exception, and neither
   * the name nor the reason of a person who refused the call.
   */
  default Optional<Failure> failureForModel() {
    return failure().map(why -> new Failure(why.code(), "The call failed."));
  }

  /** Whether a dry run made up the result. */
  boolean simulated();
}
