package dev.writ.core.runtime;

import dev.writ.core.decide.Activity;
import dev.writ.core.decide.Answers;
import dev.writ.core.decide.Command;
import dev.writ.core.decide.Decider;
import dev.writ.core.decide.Transition;
import dev.writ.core.event.CallId;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.RunEvent;
import dev.writ.core.event.RunSetup;
import dev.writ.core.secret.Masker;
import dev.writ.core.secret.RunSecrets;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.core.step.AuthorityValue;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Feeds one run's inputs to its decider, commits the events, and then carries out the commands.
 *
 * <p>Any thread may bring an input, through {@link #locked}. Only decisions are made under the
 * run's lock: the thread lets go of it to read or commit, and no step or tool runs under it. One
 * thread at a time is at the store. Inputs that arrive meanwhile are decided at once, and their
 * events share the next commit. Unless it says otherwise, a method needs the lock.
 *
 * <p>Events take effect in memory at once. They are committed where the world could notice: before
 * a write is sent, before a caller or a listener sees them, when the run comes to rest, and
 * otherwise after a short delay.
 *
 * <p>A store failure is handled like a crash. The state and every entry into a step are dropped,
 * and the run is read again after a back-off. Only calls in flight survive, so that an outcome
 * which this process learns is not lost. A conflict with another writer is handled in the same way,
 * and so is an intent for which a limit no longer has room.
 */
public final class RunLoop implements Decider.Output {
  private static final Logger LOG = LoggerFactory.getLogger(RunLoop.class);

  final Engine engine;
  final RunKey key;
  final RunLock lock;
  final Activity activity = new Activity();
  final StoreBackoff backoff = new StoreBackoff();
  final RunOwnership ownership;
  final Committer committer;
  final Commands commands;
  private @Nullable Decider decider;
  private @Nullable RunSecrets runSecrets;

  /** Whether this runtime is taking the run forward. Awaiting a run means waiting for false. */
  private boolean driving;

  /** Whether an advance waits for a back-off or a read. The run is idle then, but not at rest. */
  private boolean owesAdvance;

  /** Whether the host's code and ceiling have been checked since the run was read or resumed. */
  private boolean checked;

  /** Whether that check is part of a resume, which lifts blocks and asks look-up hooks. */
  private boolean resuming;

  /** Whether the holder of the lock has recorded an event. */
  private boolean acting;

  private long changes;

  RunLoop(Engine engine, RunKey key) {
    this.engine = engine;
    this.key = key;
    this.lock = new RunLock(this::hasWork);
    this.committer = new Committer(this);
    this.ownership = new RunOwnership(this);
    this.commands = new Commands(this);
  }

  private boolean hasWork() {
    return driving || !activity.isEmpty() || commands.steps().anyLingers();
  }

  /** Takes the lock for an action, and afterwards commits and carries out what is due. */
  public <T> T locked(Supplier<T> action) {
    try {
      return lock.hold(
          () -> {
            try {
              return action.get();
            } finally {
              attempt(this::flush);
            }
          });
    } finally {
      if (!lock.isBusy()) {
        engine.release(key, 0);
      }
    }
  }

  /**
   * Takes the lock for work that has no caller to tell. A failure has been logged, and is tried
   * again if it can be.
   */
  Optional<Failure> inBackground(Runnable action) {
    return locked(
        () ->
            attempt(
                () -> {
                  action.run();
                  flush();
                }));
  }

  private static Optional<Failure> attempt(Runnable action) {
    try {
      action.run();
      return Optional.empty();
    } catch (WritException e) {
      return Optional.of(e.failure());
    }
  }

  /** Takes the lock to decide an input from some work, and advances, unless that work is over. */
  void submit(Activity.Work from, Consumer<Decider> input) {
    inBackground(() -> decide(from, input));
  }

  void decide(Activity.Work from, Consumer<Decider> input) {
    if (activity.isCurrent(from)) {
      // From here until the run comes to rest, a store failure is tried again.
      driving = true;
      Decider current = decider();
      guarded(() -> input.accept(current));
      advance();
    }
  }

  /** Reads the run if it is not in memory. */
  public boolean exists() {
    if (guarded(committer::load)) {
      checked = false;
      decider = null;
      ownership.loaded(committer.history());
      guarded(() -> activity.landed().forEach(flight -> decider().landed(flight)));
    }
    return !committer.history().links().isEmpty();
  }

  public History history() {
    if (!exists()) {
      driving = false;
      committer.forget(null);
      throw new WritException(ErrorCode.NOT_FOUND, "There is no run " + key + " in this store.");
    }
    return committer.history();
  }

  public RunState state() {
    return history().state();
  }

  /** The decider, at the present time. */
  Decider decider() {
    RunState state = state();
    Settings settings = engine.settings();
    if (decider == null) {
      decider =
          new Decider(
              state,
              activity,
              new Decider.Host(
                  catalog(),
                  settings.limits(),
                  settings.ceiling(),
                  engine.process().name(),
                  settings.generation(),
                  engine.started()),
              this);
    }
    return decider.at(settings.now());
  }

  /** Begins a run that does not exist, with the catalog for its plan. */
  public void create(RunEvent.Started started, Catalog catalog) {
    committer.use(catalog);
    record(started);
  }

  @Override
  public void record(JournalEvent event) {
    engine.membership().checkMayChange(key);
    changes++;
    guarded(
        () -> {
          History history = committer.history();
          if (!acting && !history.links().isEmpty()) {
            ownership.beforeActing(history, true);
          }
          acting = true;
          history.append(event, engine.settings().now());
        });
  }

  @Override
  public void command(Command command) {
    commands.add(command);
  }

  @Override
  public void took(CallId call, Transition transition) {
    LOG.trace("Run {}, {}: {}", key, call, transition);
  }

  public Answers answers() {
    return decider().answers();
  }

  /** Records an answer. An expiry that is due comes first, and stands if the answer is refused. */
  public void answer(Consumer<Answers> answer) {
    try {
      answer.accept(answers());
    } finally {
      if (committer.isLoaded() && (engine.settings().autoResume() || driving)) {
        advance();
      }
    }
  }

  /**
   * Takes the run as far as it goes without the host's code, and starts that where it is needed.
   */
  public void advance() {
    engine.membership().checkMayChange(key);
    driving = true;
    owesAdvance = true;
    Decider current = decider();
    owesAdvance = false;
    if (ownership.mayExecute() && !engine.isClosing()) {
      guarded(
          () -> {
            ownership.beforeAdvancing(committer.history());
            if (!checked) {
              checked = true;
              current.checkHost(resuming);
            }
            current.advance();
            engine.wakeAt(key, state().nextExpiry());
          });
    }
  }

  /** Tries a blocked run again, asks look-up hooks again, and advances. */
  public void resume() {
    engine.recovery().claim(key);
    if (ownership.mayExecute()) {
      checked = false;
      resuming = true;
      runSecrets = activity.isIdle() ? null : runSecrets;
      commands.steps().dismissLingering();
      advance();
      return;
    }
    // The node that gets the turn blocks the run again if it must. Until then it can be awaited.
    if (state().status() == RunStatus.BLOCKED) {
      record(new RunEvent.Unblocked());
    }
    handOver();
  }

  /** Resumes the run if {@link Recovery} means to, and nobody has done so yet. */
  void recover() {
    if (engine.recovery().claim(key)) {
      if (ownership.mayExecute()) {
        resume();
      } else {
        handOver();
      }
    }
  }

  /** Asks the dispatcher for a turn, unless the run has no use for one. */
  private void handOver() {
    ownership.requestTurn(state());
    advance();
  }

  /** Does now what recovery, a retry or an alarm would do soon, for somebody who awaits the run. */
  void catchUp() {
    backoff.giveAnotherChance();
    recover();
    if (driving || engine.settings().autoResume()) {
      advance();
    }
  }

  /** Takes in what other writers have appended. Returns whether there was anything. */
  boolean refresh() {
    if (!guarded(committer::readNews)) {
      return false;
    }
    changes++;
    ownership.review(committer.history());
    if (driving || ownership.hasTurn()) {
      advance();
    }
    return true;
  }

  /** A view of the run as it stands, once the journal has all of that. */
  public <T> T committed(Function<History, T> view) {
    History history = history();
    ownership.beforeCommit(committer.hasUncommitted());
    T seen = view.apply(history);
    committer.awaitCommit(this::flush);
    return seen;
  }

  /** Commits if that is due, and then carries out the commands. */
  void flush() {
    acting = false;
    // The thread that is at the store comes here when it returns.
    if (lock.isAtStore() || !committer.isLoaded()) {
      return;
    }
    ownership.beforeCommit(committer.hasUncommitted());
    boolean commits = mustCommit();
    List<Command> ready = commands.take();
    if (commits || !committer.hasUncommitted()) {
      commit();
    }
    ready.forEach(commands::carryOut);
    if (!committer.hasUncommitted()) {
      ownership.afterCommit();
    }
    if (!commands.isEmpty() || mustCommit()) {
      // These came during the commit. Another thread takes them, so that no caller is kept for
      // long.
      engine.workers().run(() -> inBackground(() -> {}));
    } else if (committer.hasUncommitted()) {
      committer.commitSoon(activity.hasLandedWrite());
    } else if (activity.isIdle() && committer.isLoaded() && driving && !owesAdvance) {
      backoff.clear();
      driving = false;
    }
  }

  private boolean mustCommit() {
    return committer.hasUncommitted()
        && (committer.isWanted() || activity.isIdle() || commands.needCommit());
  }

  private void commit() {
    Runnable noteCommitted = activity.beforeCommit();
    boolean wasChecked = checked;
    if (committer.hasUncommitted()) {
      guarded(committer::commit).forEach(link -> engine.listeners().publish(key, link.event()));
      backoff.clear();
    }
    resuming &= !(wasChecked && checked);
    noteCommitted.run();
  }

  /** Runs something that changes the history, and drops the history if it fails. */
  private <T> T guarded(Supplier<T> change) {
    try {
      return change.get();
    } catch (RuntimeException | Error e) {
      throw setBack(asError(e));
    }
  }

  private void guarded(Runnable change) {
    guarded(
        () -> {
          change.run();
          return this;
        });
  }

  WritException asError(Throwable thrown) {
    return thrown instanceof WritException known
        ? known
        : new WritException(
            ErrorCode.INTERNAL, "Writ failed in run " + key + ": " + thrown, thrown);
  }

  /** Starts over after a failure of the store, and returns that failure. */
  WritException setBack(WritException error) {
    if (!backoff.add(error)) {
      return error;
    }
    boolean reserving = committer.hasUncommittedReservations();
    committer.forget(error);
    commands.forgetUnsent();
    commands.abandon(false);
    Optional<Duration> pause = backoff.pause();
    if (driving && pause.isPresent()) {
      owesAdvance = true;
      boolean routine =
          error.code().equals(ErrorCode.STORE_CONFLICT)
              && (engine.cluster().isPresent() || reserving);
      LOG.atLevel(routine ? Level.DEBUG : Level.WARN)
          .log("Run {} will be tried again: {}", key, error.getMessage());
      engine
          .workers()
          .later(
              pause.get(),
              () ->
                  inBackground(
                      () -> {
                        if (driving) {
                          advance();
                        }
                      }));
    } else if (driving) {
      driving = false;
      LOG.error(
          "Run {} cannot go on: {}",
          key,
          error.getMessage(),
          error.code().equals(ErrorCode.INTERNAL) ? error : null);
    }
    return error;
  }

  boolean isDriving() {
    return driving;
  }

  /** Grows whenever the history does. */
  long changes() {
    return changes;
  }

  public Engine engine() {
    return engine;
  }

  public RunKey key() {
    return key;
  }

  /** The host's components, and the plan's own. */
  public Catalog catalog() {
    return committer.catalog();
  }

  RunSecrets runSecrets() {
    RunSetup run = state().setup();
    runSecrets = runSecrets == null ? new RunSecrets(catalog(), run.plan()) : runSecrets;
    return runSecrets;
  }

  /**
   * What masks the run's secrets, as far as this host can read them. This takes the lock itself.
   */
  public Masker masker() {
    RunSetup run = locked(() -> state().setup());
    Authority authority = locked(() -> AuthorityValue.of(run, state().ceiling()));
    RunSecrets secrets = locked(this::runSecrets);
    Set<Secret> unread = new HashSet<>(run.facts().secrets());
    if (run.mode().dispatches()) {
      attempt(() -> unread.removeAll(secrets.load(authority).keySet()));
    }
    unread.forEach(secret -> attempt(() -> secrets.resolve(secret, authority)));
    return secrets.masker();
  }
}
