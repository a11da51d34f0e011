package dev.writ.tool;

import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import java.time.Instant;
import java.util.Random;
import java.util.UUID;

/**
 * A Java step's only way to the world. It is valid until the executor returns, on that thread.
 *
 * <p>A call that must wait, for an approval or a reconciliation, unwinds the executor by throwing
 * an {@link Error}, so that the wait holds no thread. Catching it gains nothing: the context then
 * refuses every call, and the executor's result is ignored.
 */
public interface StepContext {
  /** The run that this step belongs to. */
  RunId run();

  /**
   * Calls one of the step's tools, and returns its result as stored. The call is identified by the
   * tool's name and how many times the step has called it.
   *
   * @throws WritException if the call was invalid, denied or refused, or failed. Never for a write
   *     in doubt.
   */
  JsonValue call(String tool, Object input);

  /** Like {@link #call(String, Object)}, with a typed input. */
  default <I> JsonValue call(Tool<I> tool, I input) {
    return call(tool.name(), input);
  }

  /**
   * Like {@link #call(String, Object)}, with a typed result. A result that does not fit the type
   * blocks the run, which can resume once the code is mended.
   */
  <I, O> O call(Tool<I> tool, I input, Class<O> result);

  /** The time by the host's clock, recorded. */
  Instant now();

  /** A random UUID, recorded. */
  UUID uuid();

  /** A new generator with a recorded seed. It is not for secrets. */
  Random random();
}
