package dev.writ.core.engine;

import dev.writ.core.journal.Draft;
import dev.writ.core.secret.Vault;
import dev.writ.core.snapshot.RunValue;
import dev.writ.core.state.Answers;
import dev.writ.core.state.Decider;
import dev.writ.core.state.Decision;
import dev.writ.core.state.EventType;
import dev.writ.core.state.History;
import dev.writ.core.state.Pins;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.spi.Entry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Carries out the decider's decisions for one run.
 *
 * <p>Everything happens under the run's lock, and no step, tool or listener runs under it. Recorded
 * events take effect in memory at once and are committed where the world could notice: before a
 * write, before a caller or listener sees them, when the run comes to rest, and otherwise after a
 * short delay.
 *
 * <p>A store failure is handled like a crash. The state and every entry into a step are dropped,
 * and the run is read again after a back-off. Only writes in flight survive, so that an outcome
 * which this process learns is not lost.
 */
final class RunDriver {
  private static final Logger LOG = LoggerFactory.getLogger(RunDriver.class);

  private static final int CATCH_UP_READS = 50;

  private final Engine engine;
  private final RunKey key;
  private final RunLog log;
  private final RunLock lock;
  private final Entries entries;
  private final Flights flights;
  private final LookUps lookUps;
  private final LazyCommit lazyCommit;
  private final Custody custody;
  private final Setbacks setbacks = new Setbacks();

  /** Whether this runtime is taking the run forward. Awaiting a run means waiting for false. */
  private boolean driving;

  /** Whether the host's code and ceiling have been checked since the run was read or resumed. */
  private boolean checked;

  /** Whether that check is part of a resume, which lifts blocks and asks look-up hooks. */
  private boolean resuming;

  /**
   * Whether the run has been read and not advanced since, so that its running steps are on no
   * thread.
   */
  private boolean unattended;

  private @Nullable Vault vault;
  private long changes;

  RunDriver(Engine engine, RunKey key) {
    this.engine = engine;
    this.key = key;
    this.log = new RunLog(engine.store().journal(), key, engine.plans());
    engine.shelf().take(key).ifPresent(log::offer);
    this.lazyCommit = new LazyCommit(this);
    this.custody = new Custody(this, engine.cluster().orElse(null));
    this.entries = new Entries(this);
    this.flights = new Flights(this);
    this.lookUps = new LookUps(this);
    this.lock = new RunLock(engine.settings().listeners(), this::hasWork);
  }

  private boolean hasWork() {
    return driving || !entries.isEmpty() || !flights.isEmpty() || !lookUps.isEmpty();
  }

  <T> T locked(Supplier<T> action) {
    try {
      return lock.hold(action);
    } finally {
      if (!isBusy()) {
        engine.release(key, 0);
      }
    }
  }

  /**
   * Does work that has no caller to tell. A failure has been logged, and is tried again if it can
   * be.
   */
  Optional<Failure> inBackground(Runnable action) {
    return locked(() -> attempt(action));
  }

  private static Optional<Failure> attempt(Runnable action) {
    try {
      action.run();
      return Optional.empty();
    } catch (WritException e) {
      return Optional.of(e.failure());
    }
  }

  boolean exists() {
    if (!log.isLoaded()) {
      checked = false;
      unattended = true;
      guarded(
          () -> {
            custody.review(log.history());
            flights.recordReports();
          });
    }
    return !log.history().links().isEmpty();
  }

  RunState state() {
    if (!exists()) {
      driving = false;
      log.forget();
      throw new WritException(ErrorCode.NOT_FOUND, "There is no run " + key + " in this store.");
    }
    return log.history().state();
  }

  History history() {
    state();
    return log.history();
  }

  /**
   * Catches up with other nodes before somebody acts on the run. After a conflict the run is read,
   * and then what was appended meanwhile, until the next append has a chance to be first.
   */
  void prepare(boolean afterConflict) {
    lock.holdQuietly(
        () ->
            attempt(
                () -> {
                  boolean behind = !afterConflict || exists();
                  for (int reads = 0; behind && reads < CATCH_UP_READS; reads++) {
                    behind = refresh();
                  }
                }));
  }

  /**
   * Takes in what other nodes have appended. With events to commit, a conflict does that. Returns
   * whether there was anything.
   */
  boolean refresh() {
    List<Entry> news = log.isLoaded() && !log.hasUncommitted() ? log.news() : List.of();
    if (!news.isEmpty()) {
      guarded(() -> log.adopt(news));
      custody.review(log.history());
      if (driving || custody.mayExecute()) {
        advance();
      }
    }
    return !news.isEmpty();
  }

  void create(Draft started) {
    record(List.of(started));
    advance();
  }

  /**
   * Resumes the run if it was unfinished when this runtime was built, and nobody has done so yet.
   */
  void recover() {
    if (!engine.recovery().claim(key)) {
      return;
    } else if (custody.mayExecute()) {
      resume();
    } else {
      handOver();
    }
  }

  /** Asks the dispatcher for a turn, unless this node has one or the run has no use for one. */
  void handOver() {
    if (!custody.mayExecute()) {
      custody.requestTurn(state());
      advance();
    }
  }

  void resume() {
    engine.recovery().claim(key);
    if (!custody.mayExecute()) {
      // The node that gets the turn blocks the run again if it must. Until then it can be awaited.
      if (state().status() == RunStatus.BLOCKED) {
        record(List.of(EventType.RUN_UNBLOCKED.draft(JsonObject.EMPTY)));
      }
      handOver();
      return;
    }
    checked = false;
    resuming = true;
    vault = entries.isEmpty() ? null : vault;
    advance();
  }

  /**
   * Records an answer to a wait. An expiry that is due comes first, and stands if the answer is
   * refused.
   */
  void answer(Function<RunState, List<Draft>> answer) {
    record(Answers.expire(state(), engine.settings().now()));
    try {
      record(answer.apply(state()));
    } finally {
      if (engine.settings().autoResume() || driving) {
        advance();
      }
      commit();
    }
  }

  /** From here until the run comes to rest, a store failure is tried again. */
  void takeCharge() {
    driving = true;
  }

  /**
   * Takes the run as far as it goes without the host's code, and starts that where it is needed.
   */
  void advance() {
    takeCharge();
    RunState state = state();
    if (custody.mayExecute() && !engine.isClosing()) {
      guarded(() -> decide(state));
    }
    if (entries.isEmpty() && lookUps.isEmpty()) {
      commit();
      setbacks.clear();
      driving = false;
    } else {
      commitSoon();
    }
  }

  private void decide(RunState state) {
    Settings settings = engine.settings();
    record(List.of());
    unattended = false;
    if (!checked) {
      checked = true;

      record(Pins.check(state, catalog().signatures(), settings.ceiling(), resuming));
      if (resuming && state.status() != RunStatus.BLOCKED) {
        state.openWaits().stream()
            .filter(wait -> wait.call() != null)
            .forEach(wait -> lookUps.start(state.effect(wait.about())));
      }
    }
    Decision next;
    do {
      next = Decider.decide(state, settings.now(), settings.limits());
      if (next.compensate()) {
        Derivations.compensate(this);
      }
      record(next.events());
    } while (!next.events().isEmpty() || entries.stop(next.stop()));
    next.enter().forEach(entries::enter);
    if (state.status() != RunStatus.BLOCKED) {
      state.lookUps().due().forEach(call -> lookUps.start(state.effect(call)));
    }
    engine.wakeAt(key, state.nextExpiry());
  }

  void record(List<Draft> events) {
    changes += events.size();
    guarded(
        () -> {
          History history = log.history();
          if (!history.links().isEmpty()) {
            custody
                .preamble(history.state(), unattended, !events.isEmpty())
                .ifPresent(first -> history.append(first, engine.settings().now()));
          }
          events.forEach(event -> history.append(event, engine.settings().now()));
        });
  }

  void commit() {
    lazyCommit.cancel();
    custody.beforeCommit(log.hasUncommitted());
    if (log.hasUncommitted()) {
      guarded(() -> log.commit().forEach(link -> lock.publish(link.event())));
      setbacks.clear();
    }
    if (log.isLoaded()) {
      resuming &= !checked;
      flights.forgetReported();
    }
    custody.afterCommit();
  }

  void commitSoon() {
    if (log.hasUncommitted()) {
      lazyCommit.schedule(flights.hasUncommittedOutcome());
    }
  }

  /** Runs something that changes the history, and drops the history if it fails. */
  private void guarded(Runnable change) {
    try {
      change.run();
    } catch (RuntimeException | Error e) {
      throw setBack(
          e instanceof WritException known
              ? known
              : new WritException(ErrorCode.INTERNAL, "Writ failed in run " + key + ": " + e, e));
    }
  }

  /** Starts over after a failure of the store, and returns that failure. */
  WritException setBack(WritException error) {
    if (setbacks.add(error)) {
      startOver(error);
    }
    return error;
  }

  private void startOver(WritException error) {
    log.forget();
    abandon();
    Optional<Duration> pause = setbacks.pause();
    if (driving && pause.isPresent()) {
      boolean routine =
          engine.cluster().isPresent() && error.code().equals(ErrorCode.STORE_CONFLICT);
      LOG.atLevel(routine ? Level.DEBUG : Level.WARN)
          .log("Run {} will be tried again: {}", key, error.getMessage());
      engine.workers().later(pause.get(), () -> inBackground(this::retry));
    } else if (driving) {
      driving = false;
      LOG.error(
          "Run {} cannot go on: {}",
          key,
          error.getMessage(),
          error.code().equals(ErrorCode.INTERNAL) ? error : null);
    }
  }

  /** Drops everything that is on a thread, other than writes in flight. */
  void abandon() {
    entries.abandonAll();
    lookUps.abandonAll();
    flights.abandonReads();
  }

  private void retry() {
    if (driving) {
      advance();
    }
  }

  /** The run as the journal has it. */
  Run snapshot() {
    state();
    commit();
    Engine owner = engine;
    RunKey run = key;
    return new RunValue(
        log.history(), timeout -> owner.with(run, driver -> new Awaiting(driver, timeout).await()));
  }

  /** Does now what recovery, a retry or an alarm would do soon, for somebody who awaits the run. */
  void catchUp() {
    setbacks.giveAnotherChance();
    recover();
    if (driving || engine.settings().autoResume()) {
      advance();
    }
  }

  boolean isAtRest() {
    return !driving && lock.isDelivered();
  }

  /** How many events this driver has recorded. */
  long changes() {
    return changes;
  }

  /** Lets writes in flight finish until the deadline, then stops everything. */
  void drain(Deadline deadline) {
    inBackground(
        () -> {
          try {
            lock.await(() -> !flights.awaitsAnyWrite(), deadline);
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
          entries.abandonAll();
          lookUps.abandonAll();
          flights.interruptAll();
        });
  }

  /** Commits what the last threads left. */
  void close() {
    inBackground(this::advance);
    inBackground(custody::end);
  }

  /** Gives up the history of a run that waits, now that nobody uses this driver. */
  Optional<History> retire() {
    return lock.ifFree(log::giveUpIfWaiting);
  }

  Catalog catalog() {
    return engine.plans().catalog(state().setup().plan());
  }

  Vault vault() {
    vault = vault == null ? new Vault(catalog(), state().setup().plan()) : vault;
    return vault;
  }

  boolean isBusy() {
    return lock.isBusy();
  }

  Engine engine() {
    return engine;
  }

  RunKey key() {
    return key;
  }

  Custody custody() {
    return custody;
  }

  Setbacks setbacks() {
    return setbacks;
  }

  RunLock lock() {
    return lock;
  }

  Entries entries() {
    return entries;
  }

  Flights flights() {
    return flights;
  }

  LookUps lookUps() {
    return lookUps;
  }
}
