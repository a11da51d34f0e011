package dev.writ.core.decide;

import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.StepEvent;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.state.RunState;
import dev.writ.core.state.SessionState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.StepTree;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.run.RunStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides which step begins, repeats or ends next, and how the run ends. A live run, a replay and
 * the planner of derived runs all use it, and differ only in their {@link Order}.
 */
public final class Scheduler {
  /** Each step as soon as the concurrency and the budget allow, in the order of the plan. */
  public static final Order LIVE =
      new Order() {
        @Override
        public Optional<StepState> ready(RunState state) {
          return state.canBegin() && hasRoom(state)
              ? Optional.of(state.steps().ready().first())
              : Optional.empty();
        }

        @Override
        public boolean isHalted(StepState step) {
          return step.isHalted();
        }
      };

  /** What timing decides in a live run. */
  public interface Order {
    /** The next step to begin, of those whose needs have finished. */
    Optional<StepState> ready(RunState state);

    /** Whether a failure elsewhere came before the step's start. */
    default boolean isHalted(StepState step) {
      return false;
    }

    /** Whether a step whose children have all finished may repeat or end. */
    default boolean mayGoOn(StepState step) {
      return true;
    }
  }

  private Scheduler() {}

  /** Empty if the run waits for a step that is running or waiting. */
  public static Optional<JournalEvent> next(RunState state, Order order, Limits limits) {
    StepTree steps = state.steps();
    if (state.cancellation().isPresent()) {
      return cancel(steps, state.cancellation().get());
    }
    for (StepState step : steps.idle()) {
      if (order.mayGoOn(step)) {
        return Optional.of(Nesting.next(state, step, limits));
      }
    }
    if (!steps.woken().isEmpty() && hasRoom(state)) {
      return Optional.of(new StepEvent.Resumed(steps.woken().iterator().next().id()));
    }
    return order
        .ready(state)
        .map(step -> begin(state, step, order, limits))
        .or(() -> steps.root().isFinished() ? afterSteps(state, limits) : Optional.empty());
  }

  private static Optional<JournalEvent> afterSteps(RunState state, Limits limits) {
    SessionState session = state.session().orElse(null);
    if (session == null) {
      return Optional.of(finish(state, limits));
    }
    return session.open().isEmpty()
        ? SessionMoves.betweenTurns(state, session, limits)
        : Optional.of(SessionMoves.endTurn(state, session, finish(state, limits)));
  }

  private static boolean hasRoom(RunState state) {
    return state.steps().running().size() < state.setup().plan().concurrency();
  }

  /** From the leaves, which are the decider's to stop, up to the run. */
  private static Optional<JournalEvent> cancel(StepTree steps, Failure why) {
    if (!steps.waiting().isEmpty() || !steps.running().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        steps.open().isEmpty()
            ? new RunEvent.Stopped(RunStatus.CANCELLED, why)
            : StepEnd.stopped(steps.open().last(), RunStatus.CANCELLED, why));
  }

  /** Only a live run can be out of budget: a replay follows its raises, and a plan has none yet. */
  private static JournalEvent begin(RunState state, StepState step, Order order, Limits limits) {
    StepEvent event = StepStart.begin(state, step, order.isHalted(step), limits);
    return state
        .spending()
        .stepShortfall()
        .filter(lack -> order.equals(LIVE) && state.spending().counts(step, event))
        .<JournalEvent>map(lack -> Budgets.exhausted(state, lack, step.id()))
        .orElse(event);
  }

  private static JournalEvent finish(RunState state, Limits limits) {
    Optional<Failure> failure = state.steps().root().failure();
    if (failure.isPresent()) {
      return new RunEvent.Stopped(RunStatus.FAILED, failure.get());
    }
    try {
      List<String> simulated = new ArrayList<>();
      JsonObject outputs = state.steps().rootFrame().outputs(limits, simulated);
      boolean verifies = !state.steps().hasFinal() && Verifications.areDueAtTheEnd(state, outputs);
      return verifies ? new RunEvent.Verifying() : new RunEvent.Succeeded(outputs, simulated);
    } catch (WritException e) {
      return new RunEvent.Stopped(RunStatus.FAILED, e.failure());
    }
  }
}
