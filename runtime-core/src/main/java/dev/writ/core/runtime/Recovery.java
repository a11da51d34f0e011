package dev.writ.core.runtime;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.run.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resumes, when a runtime starts, the runs that were running, are due, are blocked or have a write
 * in doubt. It reads no other run that has an index.
 */
public final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
  private static final Duration RETRY = Duration.ofSeconds(10);

  /** The runs that can have work left. A cancelled one may still have to ask a look-up hook. */
  private static final RunQuery OPEN =
      RunQuery.all()
          .status(RunStatus.RUNNING, RunStatus.WAITING, RunStatus.BLOCKED, RunStatus.CANCELLED);

  private static final RunQuery WAITING = RunQuery.all().status(RunStatus.WAITING);

  private final Engine engine;
  private final Set<RunKey> unclaimed = ConcurrentHashMap.newKeySet();
  private final Map<RunSummary, Failure> failures = new ConcurrentHashMap<>();
  private final CompletableFuture<Map<RunSummary, Failure>> done = new CompletableFuture<>();

  Recovery(Engine engine) {
    this.engine = engine;
  }

  /** Lists the runs before it returns, so that none which this runtime starts is among them. */
  void start() {
    if (!engine.settings().autoResume()) {
      done.complete(Map.of());
      return;
    }
    StoreIndex index = engine.index();
    Set<RunSummary> runs =
        new LinkedHashSet<>(index.list(RunQuery.all().status(RunStatus.RUNNING)));
    Map<Boolean, List<RunSummary>> timers =
        index.list(RunQuery.all().dueBy(engine.alarms().horizon())).stream()
            .collect(Collectors.partitioningBy(this::isDue));
    runs.addAll(requireNonNull(timers.get(true)));
    runs.addAll(index.list(RunQuery.all().status(RunStatus.BLOCKED)));
    runs.addAll(index.list(WAITING.waitingFor(Wait.Kind.IN_DOUBT)));
    if (!index.isKept()) {
      runs.addAll(index.list(OPEN.unindexed()));
    }
    runs.forEach(run -> unclaimed.add(RunKey.of(run)));
    engine.cluster().ifPresent(Cluster::start);
    engine.alarms().start(requireNonNull(timers.get(false)));
    engine.workers().runNow(() -> recoverAll(runs));
  }

  /** In a cluster the dispatcher holds the timers, so one that is near is handed over at once. */
  private boolean isDue(RunSummary run) {
    Instant by = engine.cluster().isPresent() ? engine.alarms().horizon() : engine.settings().now();
    return RunQuery.all().dueBy(by).matches(run);
  }

  private void recoverAll(Set<RunSummary> runs) {
    try {
      runs.forEach(this::recover);
      boolean indexed = tryToIndex(OPEN);
      failures.putAll(engine.index().damaged());
      done.complete(Map.copyOf(failures));
      if (!indexed || !tryToIndex(RunQuery.all())) {
        indexLater();
      }
    } catch (RuntimeException | Error e) {
      done.completeExceptionally(e);
    }
  }

  private void recover(RunSummary run) {
    engine
        .with(RunKey.of(run), loop -> loop.inBackground(loop::recover))
        .ifPresent(failure -> failures.put(run, failure));
  }

  private boolean tryToIndex(RunQuery runs) {
    try {
      if (engine.index().isKept()) {
        engine.index().complete(runs);
      }
      return true;
    } catch (WritException e) {
      engine.checkOpen();
      LOG.warn(
          "Could not index the runs of an earlier release; trying again soon: {}", e.getMessage());
      return false;
    }
  }

  private void indexLater() {
    engine
        .workers()
        .later(
            RETRY,
            () -> {
              if (!tryToIndex(OPEN) || !tryToIndex(RunQuery.all())) {
                indexLater();
              }
            });
  }

  /** Does for runs that have just been indexed what the start would have, had it known. */
  void indexed(Collection<RunSummary> runs) {
    for (RunSummary run : engine.settings().autoResume() ? runs : List.<RunSummary>of()) {
      if (isDue(run) || WAITING.waitingFor(Wait.Kind.IN_DOUBT).matches(run)) {
        unclaimed.add(RunKey.of(run));
        recover(run);
      } else {
        engine.alarms().remind(run);
      }
    }
  }

  boolean isPending(RunKey key) {
    return unclaimed.contains(key);
  }

  /**
   * Whether the run has yet to be recovered. True at most once, so that a caller can do it early.
   */
  boolean claim(RunKey key) {
    return unclaimed.remove(key);
  }

  public Map<RunSummary, Failure> await() {
    try {
      return done.get();
    } catch (InterruptedException e) {
      throw RunLock.interrupted(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof WritException known
          ? known
          : new WritException(ErrorCode.INTERNAL, "Recovery stopped: " + e.getCause(), e);
    }
  }
}
