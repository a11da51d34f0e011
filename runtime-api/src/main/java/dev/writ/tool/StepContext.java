package dev.writ.tool;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.flow.Flow;
import dev.writ.json.JsonValue;
import dev.writ.run.ContextHolder;
import dev.writ.run.Effect;
import dev.writ.run.RunId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/**
 * A Java step's only way to the world. It is valid until the executor returns, on that thread.
 *
 * <p>A call that must wait, for an approval or a reconciliation, unwinds the executor by throwing
 * an {@link Error}, so that the wait holds no thread. Catching it gains nothing: the context then
 * refuses every call, and the executor's result is ignored.
 */
@ImplementedByWrit
public interface StepContext extends ContextHolder {
  /** The run that this step belongs to. */
  RunId run();

  /**
   * Calls one of the step's tools, and returns its result as stored. The call is identified by the
   * tool's name and how many times the step has called it.
   *
   * @throws WritException if the call was invalid, denied or refused, or failed. Never for a write
   *     in doubt. Its message is one that a model may be told, and its {@code failure()} is the
   *     operator's.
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

  /**
   * Makes several calls, as many at once as the flow's concurrency allows. One that fails or waits
   * does not hold up the others. Returns when each has its output or its failure, in the order
   * given.
   */
  List<Effect> callAll(List<Invocation> calls);

  /** One of the step's tools, as it was described when the run started. */
  ToolDescription describe(String tool);

  /**
   * Verifies an output before it is returned, for code that can try again, as an agent does.
   * Returning an output verifies it in any case.
   *
   * @return why the step is sent back to do better. It is empty if the output may be returned, and
   *     always once the policy's {@code sendBack} is used up; then the failure takes its course.
   */
  List<String> review(Object output);

  /** The version of one of the step's tools, as the run pinned it. It may be empty. */
  String version(String tool);

  /** Waits for that long, on a durable timer. */
  void sleep(Duration time);

  /**
   * Waits for a person or a system to {@code signal} an answer that fits the type's schema.
   *
   * @param prompt what the wait shows: text, or any value
   */
  <T> T signal(Object prompt, Class<T> answer);

  /**
   * Takes the oldest signal of this name that fits the type's schema, and waits if there is none.
   */
  <T> T signal(String name, Object prompt, Class<T> answer);

  /**
   * Starts a child run, once however often the step is entered. The child has this run's context,
   * mode and workspace, is bound by its policy too, and has a budget of its own. It is cancelled if
   * this run fails or is cancelled. A dry run starts none.
   *
   * <p>For an agent, give {@code agent.flow().build()} and the input {@code prompt}. Children can
   * be nested 32 deep, and a child is not purged while its parent is unfinished. A replay of the
   * parent takes its children's results from the recording, and each child has an envelope of its
   * own.
   *
   * <p>Among relatives, the run that first sends a call keeps its business key, unless the call
   * turns out to have changed nothing. It keeps the key while the call is in flight, and after it
   * was undone.
   *
   * @param inputs a map or a record
   * @throws WritException {@code invalid_input} if they do not fit the flow
   */
  RunId start(Flow flow, Object inputs);

  /**
   * Waits for a child run to finish, with no thread held.
   *
   * @return the child's {@linkplain dev.writ.run.Run#result result}
   * @throws WritException with the code of the child's failure
   */
  <T> T await(RunId child, Class<T> result);

  /** The time by the host's clock, recorded. */
  Instant now();

  /** A random UUID, recorded. */
  UUID uuid();

  /** A new generator with a recorded seed. It is not for secrets. */
  Random random();
}
