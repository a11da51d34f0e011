package dev.writ.tool;

import dev.writ.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * The executor SPI: the code of a {@link Step}.
 *
 * <p><b>It is entered again from the top</b> after every wait and restart, and in replay. Calls
 * that it has already made return their recorded results. So it must reach the world, the clock and
 * randomness only through its context, and make the same calls when given the same results. If it
 * does not, the run is blocked with nothing dispatched.
 *
 * @param <I> the input
 */
@FunctionalInterface
public interface StepExecutor<I> {
  /** Returns the step's output: anything that {@link Json#from} converts. An exception fails it. */
  @Nullable Object execute(I input, StepContext context) throws Exception;
}
