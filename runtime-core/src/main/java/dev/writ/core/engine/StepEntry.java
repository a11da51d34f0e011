package dev.writ.core.engine;

import dev.writ.core.document.Durations;
import dev.writ.core.gate.AuthorityValue;
import dev.writ.core.gate.Gate;
import dev.writ.core.gate.SimulatedWorld;
import dev.writ.core.gate.StepHandle;
import dev.writ.core.gate.Unwind;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.secret.Vault;
import dev.writ.core.state.Ending;
import dev.writ.core.state.RunSetup;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.Thrown;
import dev.writ.core.verify.Arbiters;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.policy.Secret;
import dev.writ.run.RunMode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One entry into a step: its thread, its time limit, and its access to the run while it is current.
 */
final class StepEntry implements StepHandle {
  private final RunDriver driver;
  private final String step;
  private final StepSpec spec;
  private final RunSetup run;
  private final Catalog catalog;
  private final Vault vault;
  private final Job job = new Job();

  StepEntry(RunDriver driver, StepState step) {
    this.driver = driver;
    this.step = step.id();
    this.spec = step.spec();
    this.run = driver.state().setup();
    this.catalog = driver.catalog();
    this.vault = driver.vault();
  }

  String step() {
    return step;
  }

  void interrupt() {
    job.interrupt();
  }

  /** Executes the step on this thread. Gives nothing if the entry was over before it began. */
  Optional<Ending> run() {
    Future<?> timer = spec.timeout() == null ? null : stopAfter(spec.timeout());
    return job.run(() -> LogContext.within(run, step, this::enter), timer);
  }

  private Ending enter() {
    Gate.Host host = driver.engine().settings().host().with(catalog);
    try {
      if (!run.mode().dispatches()) {
        return Gate.enter(step, this, new SimulatedWorld(this, host.limits()), host);
      }
      return lack()
          .<Ending>map(Ending.Diverged::new)
          .orElseGet(() -> Gate.enter(step, this, new LiveWorld(driver, this, vault), host));
    } catch (Unwind unwind) {
      return unwind.ending();
    } catch (RuntimeException | Error e) {
      LogContext.thrown(run, "Step " + step, e, vault.masker());
      Failure why =
          Thrown.hostError(e)
              .map(error -> Thrown.hostFailure("step " + step, error))
              .orElseGet(
                  () ->
                      e instanceof WritException known
                          ? known.failure()
                          : new Failure(
                              ErrorCode.INTERNAL,
                              "Step " + step + " could not be entered: " + Thrown.describe(e)));
      return new Ending.Diverged(vault.masker().mask(why));
    }
  }

  /**
   * What this host lacks, such as a secret or a price. That blocks the run, where failing would end
   * it for good.
   */
  private Optional<Failure> lack() {
    String arbiter = run.plan().verificationPolicy().arbiter();
    if (run.mode() == RunMode.UNSAFE && !driver.engine().settings().allowsUnsafe()) {
      return Optional.of(Admission.UNSAFE);
    } else if (Arbiters.of(catalog).noneMatch(known -> known.id().equals(arbiter))) {
      return Optional.of(
          new Failure(
              ErrorCode.TOOL_MISSING,
              "The arbiter "
                  + arbiter
                  + " is not registered. Resume the run in a host that has it, or cancel the run."));
    }
    Map<Secret, Optional<Failure>> secrets =
        vault.load(read(state -> AuthorityValue.of(run, state.ceiling())));
    boolean countsMoney = read(state -> state.spending().limits(Budget.MONEY));
    return run.plan().toolsOf(spec).stream()
        .flatMap(
            tool ->
                Stream.concat(
                    vault.declared(spec, tool).stream()
                        .flatMap(secret -> secrets.getOrDefault(secret, Optional.empty()).stream()),
                    Optional.ofNullable(catalog.tool(tool))
                        .filter(unused -> countsMoney)
                        .flatMap(code -> Admission.unpriced(code, run.behaviour()))
                        .stream()))
        .findFirst();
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
  public void record(Function<RunState, Draft> event) {
    act(
        state -> {
          driver.record(List.of(event.apply(state)));
          driver.commitSoon();
          return state;
        });
  }

  /** Changes the run, unless it is being cancelled or the runtime is closing. */
  <T> T act(Function<RunState, T> change) {
    return read(
        state -> {
          if (state.cancellation().isPresent()) {
            throw new Unwind(new Ending.Stopped(state.cancellation().get()));
          } else if (driver.engine().isClosing()) {
            throw new Unwind(new Ending.Abandoned());
          }
          return change.apply(state);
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
