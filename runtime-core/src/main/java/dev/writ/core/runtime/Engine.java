package dev.writ.core.runtime;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.core.decide.OtherWriters;
import dev.writ.core.state.History;
import dev.writ.core.store.StoredRuns;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A store, the threads that work on it, and a loop for each run that is in use. */
public final class Engine {
  private static final int CONFLICT_ATTEMPTS = 5;
  private static final int CATCH_UP_READS = 50;

  /** An answer may have to get in between the commits of a node that is executing the run. */
  private static final int CONFLICT_ATTEMPTS_IN_A_CLUSTER = 50;

  private final Settings settings;
  private final Instant started;
  private final Plans plans;
  private final Store store;
  private final Workers workers;
  private final ThisProcess process;
  private final Listeners listeners;
  private final Subscribers subscribers;
  private final Feeds feeds;
  private final Membership membership;
  private final Alarms alarms;
  private final Holds holds;
  private final StoreIndex index;
  private final Recovery recovery;
  private final Standings standings;
  private final HistoryCache histories = new HistoryCache();
  private final RunStarter starter;
  private final InboxReader inbox;

  /** The newest run that was seen of each session which has several. */
  private final Cache<RunKey, RunId> sessions =
      Caffeine.newBuilder().maximumSize(100_000).executor(Runnable::run).build();

  private final @Nullable Cluster cluster;

  /** A run that only waits has no loop, and costs no memory unless its alarm is near. */
  private final Map<RunKey, Lease> loops = new ConcurrentHashMap<>();

  private final AtomicBoolean closing = new AtomicBoolean();

  private record Lease(RunLoop loop, int users) {}

  private Engine(
      Settings settings,
      Plans plans,
      Store store,
      @Nullable Dispatcher dispatcher,
      RunStarter starter) {
    this.settings = settings;
    this.started = settings.now();
    this.plans = plans;
    this.store = store;
    this.workers = new Workers(settings.limits().concurrency());
    this.process = new ThisProcess(store.isExclusive());
    this.starter = starter;
    this.cluster = dispatcher == null ? null : new Cluster(this, dispatcher);
    this.index = new StoreIndex(this);
    this.standings = new Standings(this);
    this.listeners = new Listeners(this);
    this.subscribers = new Subscribers(this);
    this.feeds = new Feeds(this);
    this.membership = new Membership(this, dispatcher);
    this.alarms = new Alarms(this);
    this.holds = new Holds(this);
    this.recovery = new Recovery(this);
    this.inbox = new InboxReader(this);
  }

  public static Engine start(
      Settings settings,
      Plans plans,
      Store store,
      @Nullable Dispatcher dispatcher,
      RunStarter starter) {
    Engine engine = new Engine(settings, plans, store, dispatcher, starter);
    try {
      engine.membership.join();
      engine.subscribers.list().start();
      engine.recovery.start();
      engine.inbox.start();
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
    return engine;
  }

  /** Lends out the run's only loop. If another writer got in first, the action is tried again. */
  public <T> T with(RunKey key, Function<RunLoop, T> action) {
    RunLoop loop =
        loops
            .compute(
                key,
                (unused, lease) ->
                    lease == null
                        ? new Lease(new RunLoop(this, key), 1)
                        : new Lease(lease.loop(), lease.users() + 1))
            .loop();
    int attempts = cluster == null ? CONFLICT_ATTEMPTS : CONFLICT_ATTEMPTS_IN_A_CLUSTER;
    try {
      for (int attempt = 1; ; attempt++) {
        try {
          checkOpen();
          if (!isOnlyWriter()) {
            catchUp(loop, attempt > 1);
          }
          return action.apply(loop);
        } catch (WritException e) {
          if (!e.code().equals(ErrorCode.STORE_CONFLICT) || attempt == attempts) {
            throw e;
          }
        }
      }
    } finally {
      release(key, 1);
    }
  }

  /**
   * Takes in what other writers have appended before somebody acts on the run. After a conflict the
   * run is read, and then what came meanwhile, until the next append has a chance to be first.
   */
  private void catchUp(RunLoop loop, boolean afterConflict) {
    loop.inBackground(
        () -> {
          boolean behind =
              (cluster != null || !loop.isDriving()) && (!afterConflict || loop.exists());
          for (int reads = 0; behind && reads < CATCH_UP_READS; reads++) {
            behind = loop.refresh();
          }
        });
  }

  /** The generation that a run which the caller starts now begins in. */
  public long generationOfNewRun() {
    return workers.callersGeneration().orElse(settings.generation());
  }

  boolean isInUse(RunKey key) {
    return loops.containsKey(key);
  }

  /**
   * Refuses a new run of a tenant that has too much queued. One that a step starts is let in, since
   * that step's run is under way.
   */
  public void checkBacklog(Tenant tenant, Journal journal) {
    int limit = settings.limits().backlog();
    if (!workers.isOwnThread()
        && (cluster == null ? workers.backlog(tenant) : cluster.backlog(tenant, journal))
            >= limit) {
      throw new WritException(
          ErrorCode.OVERLOADED,
          "Tenant %s has a backlog of %s, so no run was started. Start it again later, or raise Limits.backlog."
              .formatted(tenant, limit));
    }
  }

  /** Forgets the run's loop if that leaves it with no user and no work. */
  void release(RunKey key, int users) {
    loops.computeIfPresent(
        key,
        (unused, lease) -> {
          if (lease.users() > users || lease.loop().lock.isBusy()) {
            return new Lease(lease.loop(), lease.users() - users);
          }
          lease
              .loop()
              .lock
              .ifFree(lease.loop().committer::retire)
              .ifPresent(history -> histories.put(key, history));
          return null;
        });
  }

  /**
   * What is wrong with an artifact, found by reading all of it.
   *
   * @throws WritException if the store fails, which says nothing about the artifact
   */
  public Optional<String> damage(Tenant tenant, String digest) {
    try (InputStream bytes = store.artifacts().open(tenant, digest)) {
      bytes.transferTo(OutputStream.nullOutputStream());
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      WritException error = Committer.storeError(e);
      if (error.code().equals(ErrorCode.STORE_FAILED) || error.code().equals(ErrorCode.CLOSED)) {
        throw error;
      }
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /** A private copy of what the journal has of a run. It is empty if there is no such run. */
  public History read(RunKey key) {
    return StoredRuns.restore(
        key.tenant(),
        key.id(),
        call(journal -> journal.read(key.tenant(), key.id())),
        plans::restore);
  }

  /**
   * Calls the journal. A pending interrupt is held back, since it would close a store's file
   * channel.
   */
  <T> T call(Function<Journal, T> action) {
    boolean interrupted = Thread.interrupted();
    try {
      return action.apply(store.journal());
    } catch (RuntimeException e) {
      throw Committer.storeError(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  HistoryCache histories() {
    return histories;
  }

  /** Asks who else may still be making a write. */
  public OtherWriters otherWriters() {
    return membership.otherWriters();
  }

  /** When the oldest write that is still going on in this runtime was intended. */
  Optional<Instant> oldestWrite() {
    return loops.values().stream()
        .map(Lease::loop)
        .flatMap(loop -> loop.lock.hold(loop.activity::oldestWrite).stream())
        .min(Comparator.naturalOrder());
  }

  Membership membership() {
    return membership;
  }

  /** Whether no other runtime can append to the store. */
  boolean isOnlyWriter() {
    return cluster == null && store.isExclusive();
  }

  RunStarter starter() {
    return starter;
  }

  public InboxReader inbox() {
    return inbox;
  }

  public Map<RunKey, RunId> sessions() {
    return sessions.asMap();
  }

  /** Has the run advanced at that time, or at no time. */
  void wakeAt(RunKey key, Optional<Instant> time) {
    alarms.set(key, time);
  }

  Listeners listeners() {
    return listeners;
  }

  public Subscribers subscribers() {
    return subscribers;
  }

  Feeds feeds() {
    return feeds;
  }

  Holds holds() {
    return holds;
  }

  Alarms alarms() {
    return alarms;
  }

  public Standings standings() {
    return standings;
  }

  public StoreIndex index() {
    return index;
  }

  public void checkOpen() {
    if (isClosing()) {
      throw new WritException(
          ErrorCode.CLOSED,
          "This runtime is closed. Its unfinished runs resume in the next one that opens the store.");
    }
  }

  boolean isClosing() {
    return closing.get();
  }

  public synchronized void close() {
    if (isClosing()) {
      return;
    }
    // A listener may read the runtime, which it cannot once that is closing.
    listeners.awaitDelivery(Deadline.after(settings.closeTimeout()), true);
    subscribers.stop();
    closing.set(true);
    feeds.wakeAll();
    Deadline deadline = Deadline.after(settings.closeTimeout());
    List<RunLoop> open = loops.values().stream().map(Lease::loop).toList();
    try (store) {
      try {
        cluster().ifPresent(Cluster::stop);
      } finally {
        open.forEach(loop -> loop.inBackground(() -> drain(loop, deadline)));
        // Closing is the last chance for the events of the calls that have just ended.
        open.forEach(loop -> loop.inBackground(loop::advance));
        listeners.awaitDelivery(deadline, false);
        listeners.close();
        workers.close(process.markOfSurvivors());
        subscribers.release();
        // This commits what the last threads left.
        open.forEach(loop -> loop.inBackground(loop::advance));
        open.forEach(loop -> loop.inBackground(loop.ownership::end));
        // A node whose code may still be making a write keeps its lease until that runs out.
        if (oldestWrite().isEmpty()) {
          membership.leave();
        }
        cluster().ifPresent(Cluster::close);
      }
    }
  }

  /** Lets writes and model calls in flight finish until the deadline, and then stops everything. */
  private static void drain(RunLoop loop, Deadline deadline) {
    try {
      loop.lock.await(() -> !loop.activity.awaitsCostlyCall(), deadline);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    loop.commands.abandon(true);
  }

  /** Present if a dispatcher decides where runs advance. */
  Optional<Cluster> cluster() {
    return Optional.ofNullable(cluster);
  }

  public Settings settings() {
    return settings;
  }

  Instant started() {
    return started;
  }

  public Plans plans() {
    return plans;
  }

  public Store store() {
    return store;
  }

  Workers workers() {
    return workers;
  }

  ThisProcess process() {
    return process;
  }

  public Recovery recovery() {
    return recovery;
  }
}
