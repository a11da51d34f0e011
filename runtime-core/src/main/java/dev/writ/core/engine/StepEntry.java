package dev.writ.core.engine;

import dev.writ.core.document.Durations;
import dev.writ.core.gate.Gate;
import dev.writ.core.gate.SimulatedWorld;
import dev.writ.core.gate.StepHandle;
import dev.writ.core.gate.Unwind;
import dev.writ.core.gate.World;
import dev.writ.core.journal.Draft;
import dev.writ.core.state.Ending;
import dev.writ.core.state.RunState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.RunMode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One entry into a step: its thread, its time limit, and its access to the run while it is current.
 */
final class StepEntry implements StepHandle {
  private final RunDriver driver;
  private final String step;
  private final @Nullable Duration timeout;
  private final RunMode mode;
  private final Job job = new Job();

  StepEntry(RunDriver driver, String step, @Nullable Duration timeout, RunMode mode) {
    this.driver = driver;
    this.step = step;
    this.timeout = timeout;
    this.mode = mode;
  }

  String step() {
    return step;
  }

  void interrupt() {
    job.interrupt();
  }

  void run() {
    Settings settings = driver.engine().settings();
    World world =
        mode == RunMode.DRY_RUN
            ? new SimulatedWorld(this, settings.limits())
            : new LiveWorld(driver, this);
    Future<?> timer = timeout == null ? null : stopAfter(timeout);
    job.run(() -> Gate.enter(step, this, world, settings.host()), timer)
        .ifPresent(ending -> driver.entries().end(this, ending));
  }

  private Future<?> stopAfter(Duration limit) {
    Failure why =
        new Failure(
            ErrorCode.TIMEOUT,
            "The step did not finish within its timeout of " + Durations.format(limit) + ".");
    return driver
        .engine()
        .workers()
        .after(limit, () -> driver.entries().end(this, new Ending.Stopped(why)));
  }

  @Override
  public <T> T read(Function<RunState, T> view) {
    return driver.locked(
        () -> {
          if (!driver.entries().isCurrent(this)) {
            throw new Unwind(new Ending.Abandoned());
          }
          try {
            return view.apply(driver.state());
          } catch (WritException e) {
            // The store failed and the driver starts over. The step's code must not take that for
            // its own failure.
            throw new Unwind(new Ending.Abandoned());
          }
        });
  }

  @Override
  public void record(Draft event) {
    act(
        state -> {
          driver.record(List.of(event));
          driver.commitSoon();
        });
  }

  /** Changes the run, unless it is being cancelled or the runtime is closing. */
  void act(Consumer<RunState> change) {
    read(
        state -> {
          if (state.cancellation().isPresent()) {
            throw new Unwind(new Ending.Stopped(state.cancellation().get()));
          } else if (driver.engine().isClosing()) {
            throw new Unwind(new Ending.Abandoned());
          }
          change.accept(state);
          return state;
        });
  }

  /** Lets go of the run's lock until the condition holds, or this entry is over. */
  void await(Predicate<RunState> condition) {
    read(
        state -> {
          driver
              .lock()
              .awaitUninterruptibly(
                  () -> !driver.entries().isCurrent(this) || condition.test(state));
          return state;
        });
  }
}
