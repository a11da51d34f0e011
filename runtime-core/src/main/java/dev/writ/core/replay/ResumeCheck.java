package dev.writ.core.replay;

import dev.writ.core.agent.Declarations;
import dev.writ.core.decide.Ending;
import dev.writ.core.decide.PinnedCode;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.step.Gate;
import dev.writ.core.step.Request;
import dev.writ.core.step.StepRuntime;
import dev.writ.core.step.Unwind;
import dev.writ.core.tool.Catalog;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Enters an unfinished run's steps as a resume would, and lets nothing more happen. The state is
 * only read.
 */
record ResumeCheck(RunState state) implements StepRuntime {
  /** What would block the run in a host that has this catalog. */
  static Optional<Failure> check(RunState state, Catalog given, Limits limits) {
    if (state.status().isFinished() || state.cancellation().isPresent()) {
      return Optional.empty();
    }
    Catalog catalog = Declarations.forRun(given, state.setup().plan());
    Gate.Host host = new Gate.Host(catalog, limits, Clock.systemUTC());

    Optional<Failure> block = PinnedCode.mismatch(state, catalog.signatures());
    for (StepState step : state.steps().begun()) {
      if (block.isEmpty()
          && step.isLeaf()
          && !step.isFinished()
          && Gate.enter(step.id(), new ResumeCheck(state), host) instanceof Ending.Blocked found) {
        block = Optional.of(found.failure());
      }
    }
    return block;
  }

  @Override
  public <T> T read(Function<RunState, T> view) {
    return view.apply(state);
  }

  @Override
  public void request(Request request) {
    throw new Unwind(new Ending.Abandoned());
  }

  @Override
  public List<String> settle(List<Request> requests) {
    throw new Unwind(new Ending.Abandoned());
  }
}
