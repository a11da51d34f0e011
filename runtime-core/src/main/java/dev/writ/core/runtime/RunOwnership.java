package dev.writ.core.runtime;

import dev.writ.core.event.ProcessName;
import dev.writ.core.event.RunEvent;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether this runtime may execute a run, and what it owes the node that may. With no dispatcher it
 * always may. With one it may during a {@link Turn}, and otherwise only records answers and late
 * outcomes. Used under the run's lock.
 *
 * <p>A dispatcher can take a turn away without the node hearing of it. So the first event of each
 * turn names its process, and a node that finds another's has lost the run.
 */
final class RunOwnership {
  private final RunLoop loop;
  private final @Nullable Cluster cluster;
  private @Nullable Turn turn;

  /** How many events the run had when the turn began. */
  private int inherited;

  /** Whether the journal has yet to say that this runtime, or this turn, has taken the run over. */
  private boolean unannounced;

  private boolean owesWakeUp;

  RunOwnership(RunLoop loop) {
    this.loop = loop;
    this.cluster = loop.engine.cluster().orElse(null);
  }

  boolean mayExecute() {
    return cluster == null || hasTurn();
  }

  boolean hasTurn() {
    return turn != null;
  }

  boolean isHeldBy(Turn holder) {
    return holder.equals(turn);
  }

  /** Begins a turn. It takes the place of an earlier one that the dispatcher has given up on. */
  void begin(Turn holder, History history) {
    turn = holder;
    inherited = history.links().size();
    unannounced = true;
  }

  /** Ends the turn, if there is one. Writes in flight go on, and their outcomes are recorded. */
  void end() {
    if (turn != null) {
      turn = null;
      loop.commands.abandon(false);
      loop.engine.wakeAt(loop.key, Optional.empty());
    }
  }

  /**
   * The run has been read from the journal, so whatever it shows as running is on no thread here.
   */
  void loaded(History history) {
    unannounced = true;
    review(history);
  }

  /** Ends the turn if the history shows that another node has begun one. */
  void review(History history) {
    if (turn != null) {
      List<ProcessName> owners =
          history.events().stream()
              .skip(inherited)
              .flatMap(
                  event ->
                      event instanceof RunEvent.Recovered taken
                          ? Stream.ofNullable(taken.process())
                          : Stream.empty())
              .toList();
      unannounced = owners.isEmpty();
      if (!owners.stream().allMatch(loop.engine.process().name()::equals)) {
        end();
      }
    }
  }

  /**
   * Records the take-over ahead of other events. It also keeps the time without a host out of the
   * budget.
   */
  void beforeActing(History history, boolean eventsFollow) {
    RunState state = history.state();
    if (unannounced && cluster == null && state.isExecuting()) {
      history.append(new RunEvent.Recovered(null), loop.engine.settings().now());
    } else if (unannounced
        && turn != null
        && !state.status().isFinished()
        && (eventsFollow || state.isExecuting())) {
      unannounced = false;
      history.append(
          new RunEvent.Recovered(loop.engine.process().name()), loop.engine.settings().now());
    }
  }

  void beforeAdvancing(History history) {
    beforeActing(history, false);
    unannounced &= cluster != null;
  }

  /** Has the next commit wake the run, if a turn could do anything for it. */
  void requestTurn(RunState state) {
    owesWakeUp |=
        state.status() == RunStatus.RUNNING
            || state.status() == RunStatus.BLOCKED
            || state.wake().isPresent()
            || state.waits().since().containsKey(Wait.Kind.IN_DOUBT);
  }

  /**
   * Leaves a run that needs a turn as running, which is how a sweep and those who await it know.
   */
  void beforeCommit(boolean hasNews) {
    if (!mayExecute() && (hasNews || owesWakeUp)) {
      // An observed run has nothing to execute for as long as its host reports to it.
      owesWakeUp = !loop.state().takesReports();
      loop.decider().advanceUntilRunning();
    }
  }

  void afterCommit() {
    if (cluster != null && owesWakeUp) {
      owesWakeUp = false;
      loop.lock.atStore(() -> cluster.wake(loop.key));
    }
  }
}
