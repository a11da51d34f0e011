package dev.writ.core.engine;

import dev.writ.core.journal.Draft;
import dev.writ.core.journal.Link;
import dev.writ.core.state.Decider;
import dev.writ.core.state.EventType;
import dev.writ.core.state.History;
import dev.writ.core.state.Reports;
import dev.writ.core.state.RunState;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import dev.writ.run.Wait;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whether this runtime may execute a run, and what it owes the node that may. With no dispatcher it
 * always may. With one it may during a {@link Turn}, and otherwise only records answers and late
 * outcomes. Used under the run's lock.
 *
 * <p>A dispatcher can take a turn away without the node hearing of it. So the first event of each
 * turn names its process, and a node that finds another's has lost the run.
 */
final class Custody {
  private static final EventType SIGNATURE = EventType.RUN_RECOVERED;
  private static final String PROCESS = "process";

  private final RunDriver driver;
  private final @Nullable Cluster cluster;

  private @Nullable Turn turn;

  /** How many events the run had when the turn began. */
  private int inherited;

  private boolean signed;
  private boolean owesWakeUp;
  private boolean wakeUpFailed;

  Custody(RunDriver driver, @Nullable Cluster cluster) {
    this.driver = driver;
    this.cluster = cluster;
  }

  boolean mayExecute() {
    return cluster == null || turn != null;
  }

  boolean isHeldBy(Turn holder) {
    return holder.equals(turn);
  }

  /** Begins a turn. It takes the place of an earlier one that the dispatcher has given up on. */
  void begin(Turn holder, History history) {
    turn = holder;
    inherited = history.links().size();
    signed = false;
  }

  /** Ends the turn, if there is one. Writes in flight go on, and their outcomes are recorded. */
  void end() {
    if (turn != null) {
      turn = null;
      driver.abandon();
      driver.engine().wakeAt(driver.key(), Optional.empty());
    }
  }

  /**
   * Ends the turn if the history, which has just been read, shows that another node has begun one.
   */
  void review(History history) {
    if (turn == null) {
      return;
    }
    List<JsonValue> signers =
        history.links().stream()
            .skip(inherited)
            .map(Link::event)
            .filter(event -> EventType.of(event.draft()) == SIGNATURE)
            .flatMap(event -> event.data().find(PROCESS).stream())
            .toList();
    signed = !signers.isEmpty();
    if (!signers.stream().allMatch(driver.engine().process().name()::equals)) {
      end();
    }
  }

  /**
   * What must be recorded before anything else.
   *
   * @param unattended whether the run's running steps are on no thread here
   */
  Optional<Draft> preamble(RunState state, boolean unattended, boolean eventsFollow) {
    if (cluster == null) {
      return Optional.of(EventType.RUN_RECOVERED.draft(JsonObject.EMPTY))
          .filter(unused -> unattended && state.isExecuting());
    } else if (turn == null
        || signed
        || state.status().isFinished()
        || !(eventsFollow || state.isExecuting())) {
      return Optional.empty();
    }
    signed = true;
    return Optional.of(
        SIGNATURE.draft(Json.object().with(PROCESS, driver.engine().process().name())));
  }

  /** Has the next commit wake the run, if a turn could do anything for it. */
  void requestTurn(RunState state) {
    owesWakeUp |=
        state.status() == RunStatus.RUNNING
            || state.status() == RunStatus.BLOCKED
            || state.nextExpiry().isPresent()
            || state.openWaits().stream().anyMatch(wait -> wait.kind().equals(Wait.Kind.IN_DOUBT))
            || !decide(state).isEmpty();
  }

  /**
   * Takes an answer far enough for the journal to show the run as running, which is how a sweep and
   * those who await it know. A cancel goes on until it meets a running step, which only that step's
   * node can stop.
   */
  void beforeCommit(boolean hasNews) {
    if (cluster == null || !(hasNews || owesWakeUp)) {
      return;
    }
    RunState state = driver.state();
    // An observed run has nothing to execute for as long as its host reports to it.
    owesWakeUp = turn == null && !(Reports.areOpen(state) && state.cancellation().isEmpty());
    while (state.status() != RunStatus.RUNNING || state.cancellation().isPresent()) {
      List<Draft> events = decide(state);
      if (events.isEmpty()) {
        return;
      }
      driver.record(events);
    }
  }

  void afterCommit() {
    if (cluster != null && owesWakeUp) {
      owesWakeUp = false;
      wakeUpFailed = !cluster.wake(driver.key());
    }
  }

  boolean wakeUpFailed() {
    return wakeUpFailed;
  }

  private List<Draft> decide(RunState state) {
    Settings settings = driver.engine().settings();
    return Decider.decide(state, settings.now(), settings.limits()).events();
  }
}
