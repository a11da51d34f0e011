package dev.writ.tool;

import dev.writ.error.WritException;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonValue;
import dev.writ.policy.Authority;

/**
 * Turns the names in a tool's input, such as paths and commands, into what they really mean, and
 * checks those against the run's grants. It may look at the world but must change nothing. What it
 * finds is recorded, and replay uses the record.
 *
 * @param <I> the tool's input
 */
@FunctionalInterface
public interface Resolver<I> {
  /**
   * Returns the input in normal form. Rules, the approver and the tool all see that form. This is
   * called again before a later dispatch, and the call is denied if the answer has changed.
   *
   * @param pinned what {@link #pin} returned when the run started
   * @throws WritException {@code denied} if a grant is missing. Any exception refuses the call.
   */
  I resolve(I input, Authority authority, JsonValue pinned) throws Exception;

  /**
   * Fixes what must not change while a run lasts, such as the executable that a command names.
   * Called once, before the run is created. An exception refuses the start.
   */
  default JsonValue pin(Authority authority) throws Exception {
    return JsonNull.NULL;
  }

  /**
   * Checks what is known of a step's call before a live run is created. An exception refuses the
   * start.
   *
   * @param with as the manifest wrote it, or JSON's null if the step is an agent or Java code
   */
  default void preflight(JsonValue with, Authority authority) throws Exception {}
}
