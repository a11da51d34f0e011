package dev.writ.core.replay;

import dev.writ.core.agent.Declarations;
import dev.writ.core.gate.Gate;
import dev.writ.core.gate.Request;
import dev.writ.core.gate.StepHandle;
import dev.writ.core.gate.Unwind;
import dev.writ.core.gate.World;
import dev.writ.core.journal.Draft;
import dev.writ.core.state.Clearance;
import dev.writ.core.state.Ending;
import dev.writ.core.state.Pins;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.error.Failure;
import dev.writ.flow.Limits;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Enters an unfinished run's steps as a resume would, in a world where nothing more happens. The
 * state is only read.
 */
record Reentry(RunState state) implements World, StepHandle {
  /** What would block the run in a host that has this catalog. */
  static Optional<Failure> check(RunState state, Catalog given, Limits limits) {
    if (state.status().isFinished() || state.cancellation().isPresent()) {
      return Optional.empty();
    }
    Catalog catalog = Declarations.forPlan(given, state.setup().plan());
    Gate.Host host = new Gate.Host(catalog, limits, Clock.systemUTC());
    Reentry world = new Reentry(state);
    return Pins.mismatch(state, catalog.signatures())
        .or(
            () ->
                state.steps().begun().stream()
                    .filter(step -> step.isLeaf() && !step.isFinished())
                    .map(step -> Gate.enter(step.id(), world, world, host))
                    .flatMap(
                        ending ->
                            ending instanceof Ending.Diverged diverged
                                ? Stream.of(diverged.failure())
                                : Stream.empty())
                    .findFirst());
  }

  @Override
  public <T> T read(Function<RunState, T> view) {
    return view.apply(state);
  }

  @Override
  public void record(Function<RunState, Draft> event) {
    throw new Unwind(new Ending.Abandoned());
  }

  @Override
  public Clearance examine(Request request) {
    throw new Unwind(new Ending.Abandoned());
  }

  @Override
  public List<String> settle(List<Request> requests) {
    throw new Unwind(new Ending.Abandoned());
  }
}
