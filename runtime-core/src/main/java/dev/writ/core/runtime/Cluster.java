package dev.writ.core.runtime;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Dispatcher;
import dev.writ.spi.Journal;
import dev.writ.spi.TurnResult;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's dealings with the dispatcher.
 *
 * <p>An append and a wake-up cannot be atomic. So {@link RunOwnership} leaves a run that needs a
 * turn as running in the journal, and each node sweeps for running or overdue runs that have stood
 * still. A wake-up is durable, so one is enough for each time that a run stands still.
 */
final class Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);

  private final Engine engine;
  private final Dispatcher dispatcher;
  private final Cache<Tenant, Long> backlogs =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(1)).executor(Runnable::run).build();

  Cluster(Engine engine, Dispatcher dispatcher) {
    this.engine = engine;
    this.dispatcher = dispatcher;
  }

  void start() {
    LOG.info("This node takes turns as the process {}", engine.process().name());
    dispatcher.start(this::takeTurn);
    sweepLater(Map.of());
  }

  private TurnResult takeTurn(Tenant tenant, RunId run) {
    try {
      return engine.with(new RunKey(tenant, run), loop -> new Turn(loop).take());
    } catch (WritException e) {
      if (engine.isClosing()) {
        return Turn.GIVEN_UP;
      } else if (e.code().equals(ErrorCode.PURGED)) {
        return TurnResult.finished();
      }
      throw e;
    }
  }

  /**
   * Takes a turn that the dispatcher did not give. It gives one of its own afterwards, which sets
   * the run's timer.
   */
  void takeExtraTurn(RunKey key) {
    if (takeTurn(key.tenant(), key.id()).delay().isPresent()) {
      wake(key);
    }
  }

  /**
   * How many of a tenant's runs are running on any node, as of a second ago at most. No caller
   * waits for another's count, since that one may be waiting for the connection which this one
   * holds.
   */
  long backlog(Tenant tenant, Journal journal) {
    Long count = backlogs.getIfPresent(tenant);
    if (count == null) {
      count =
          engine.call(
              unused -> journal.count(RunQuery.all().tenant(tenant).status(RunStatus.RUNNING)));
      backlogs.put(tenant, count);
    }
    return count;
  }

  /** Returns whether the dispatcher has the request. The journal has the run either way. */
  boolean wake(RunKey key) {
    try {
      dispatcher.wake(key.tenant(), key.id());
      return true;
    } catch (RuntimeException e) {
      LOG.warn("Could not wake run {}; a sweep will: {}", key, e.getMessage());
      return false;
    }
  }

  private void sweepLater(Map<RunSummary, Boolean> before) {
    engine.workers().later(dispatcher.sweepInterval(), () -> sweep(before));
  }

  /** The map has the runs that needed a turn at the last sweep, and whether each has been woken. */
  private void sweep(Map<RunSummary, Boolean> before) {
    Map<RunSummary, Boolean> now = new HashMap<>();
    try {
      Set<RunSummary> runs =
          new LinkedHashSet<>(engine.index().list(RunQuery.all().status(RunStatus.RUNNING)));
      if (engine.index().isKept()) {
        runs.addAll(engine.index().list(RunQuery.all().dueBy(engine.settings().now())));
      }
      for (RunSummary run : runs) {
        Boolean woken = before.get(run);
        now.put(run, woken != null && (woken || remind(run)));
      }
    } catch (WritException e) {
      if (!engine.isClosing()) {
        LOG.warn("Could not sweep for runs that stand still: {}", e.getMessage());
      }
    } finally {
      sweepLater(now);
    }
  }

  private boolean remind(RunSummary run) {
    return engine.with(
        new RunKey(run.tenant(), run.id()),
        loop -> loop.locked(loop.ownership::hasTurn) || wake(loop.key));
  }

  void stop() {
    dispatcher.stop();
  }

  void close() {
    dispatcher.close();
  }
}
