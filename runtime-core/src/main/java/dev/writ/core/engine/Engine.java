package dev.writ.core.engine;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A store, the threads that work on it, and a driver for each run that is in use. */
final class Engine {
  private static final int CONFLICT_ATTEMPTS = 5;

  /** An answer may have to get in between the commits of a node that is executing the run. */
  private static final int CONFLICT_ATTEMPTS_IN_A_CLUSTER = 50;

  private final Settings settings;
  private final Plans plans;
  private final Store store;
  private final Workers workers;
  private final ThisProcess process;
  private final Alarms alarms;
  private final Recovery recovery;
  private final Shelf shelf;
  private final @Nullable Cluster cluster;

  /** A run that only waits has no driver, and costs no memory but its alarm. */
  private final Map<RunKey, Lease> drivers = new ConcurrentHashMap<>();

  private final AtomicBoolean closing = new AtomicBoolean();

  private record Lease(RunDriver driver, int users) {}

  private Engine(Settings settings, Plans plans, Store store, @Nullable Dispatcher dispatcher) {
    this.settings = settings;
    this.plans = plans;
    this.store = store;
    this.workers = new Workers(settings.limits().concurrency());
    this.process = new ThisProcess(store.isExclusive());
    this.shelf = new Shelf(store.isExclusive() && dispatcher == null);
    this.cluster = dispatcher == null ? null : new Cluster(this, dispatcher);
    this.alarms = new Alarms(settings, workers);
    this.recovery =
        new Recovery(settings.autoResume() ? Recovery.unfinished(store.journal()) : List.of());
  }

  static Engine start(
      Settings settings, Plans plans, Store store, @Nullable Dispatcher dispatcher) {
    Engine engine = new Engine(settings, plans, store, dispatcher);
    if (settings.autoResume()) {
      engine.cluster().ifPresent(Cluster::start);
    }
    engine.recovery.start(engine);
    return engine;
  }

  /** Lends out the run's only driver. If another writer got in first, the action is tried again. */
  <T> T with(RunKey key, Function<RunDriver, T> action) {
    RunDriver driver =
        drivers
            .compute(
                key,
                (unused, lease) ->
                    lease == null
                        ? new Lease(new RunDriver(this, key), 1)
                        : new Lease(lease.driver(), lease.users() + 1))
            .driver();
    int attempts = cluster == null ? CONFLICT_ATTEMPTS : CONFLICT_ATTEMPTS_IN_A_CLUSTER;
    try {
      for (int attempt = 1; ; attempt++) {
        try {
          checkOpen();
          if (cluster != null) {
            driver.prepare(attempt > 1);
          }
          return action.apply(driver);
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

  /** Forgets the run's driver if that leaves it with no user and no work. */
  void release(RunKey key, int users) {
    drivers.computeIfPresent(
        key,
        (unused, lease) -> {
          if (lease.users() > users || lease.driver().isBusy()) {
            return new Lease(lease.driver(), lease.users() - users);
          }
          lease.driver().retire().ifPresent(history -> shelf.put(key, history));
          return null;
        });
  }

  /**
   * What is wrong with an artifact, found by reading all of it.
   *
   * @throws WritException if the store fails, which says nothing about the artifact
   */
  Optional<String> damage(Tenant tenant, String digest) {
    try (InputStream bytes = store.artifacts().open(tenant, digest)) {
      bytes.transferTo(OutputStream.nullOutputStream());
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      WritException error = RunLog.storeError(e);
      if (error.code().equals(ErrorCode.STORE_FAILED) || error.code().equals(ErrorCode.CLOSED)) {
        throw error;
      }
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  Shelf shelf() {
    return shelf;
  }

  /** Has the run advanced at that time, or at no time. */
  void wakeAt(RunKey key, Optional<Instant> time) {
    alarms.set(key, time, () -> with(key, driver -> driver.inBackground(driver::advance)));
  }

  void checkOpen() {
    if (isClosing()) {
      throw new WritException(
          ErrorCode.CLOSED,
          "This runtime is closed. Its unfinished runs resume in the next one that opens the store.");
    }
  }

  boolean isClosing() {
    return closing.get();
  }

  synchronized void close() {
    if (closing.getAndSet(true)) {
      return;
    }
    Deadline deadline = Deadline.after(settings.closeTimeout());
    List<RunDriver> open = drivers.values().stream().map(Lease::driver).toList();
    try (store) {
      try {
        cluster().ifPresent(Cluster::stop);
      } finally {
        open.forEach(driver -> driver.drain(deadline));
        workers.close();
        open.forEach(RunDriver::close);
        cluster().ifPresent(Cluster::close);
      }
    }
  }

  /** Present if a dispatcher decides where runs advance. */
  Optional<Cluster> cluster() {
    return Optional.ofNullable(cluster);
  }

  Settings settings() {
    return settings;
  }

  Plans plans() {
    return plans;
  }

  Store store() {
    return store;
  }

  Workers workers() {
    return workers;
  }

  ThisProcess process() {
    return process;
  }

  Recovery recovery() {
    return recovery;
  }
}
