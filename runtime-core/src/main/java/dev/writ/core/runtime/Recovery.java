package dev.writ.core.runtime;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.RunQuery;
import dev.writ.run.RunStatus;
import dev.writ.run.RunSummary;
import dev.writ.spi.Journal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Resumes the runs that were unfinished when the runtime was built. */
public final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
  private static final int PAGE = 10_000;
  private static final int LISTING_ATTEMPTS = 3;

  /** Those that were running come first. */
  private final Queue<RunSummary> queue;

  private final Set<RunKey> unclaimed = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Map<RunSummary, Failure>> done = new CompletableFuture<>();

  Recovery(List<RunSummary> runs) {
    queue =
        runs.stream()
            .sorted(Comparator.comparing(run -> run.status() != RunStatus.RUNNING))
            .collect(Collectors.toCollection(ArrayDeque::new));
    runs.forEach(run -> unclaimed.add(new RunKey(run.tenant(), run.id())));
  }

  static List<RunSummary> unfinished(Journal journal) {
    return list(
        journal, RunQuery.all().status(RunStatus.RUNNING, RunStatus.WAITING, RunStatus.BLOCKED));
  }

  /** Every page of the query. */
  static List<RunSummary> list(Journal journal, RunQuery selection) {
    List<RunSummary> runs = new ArrayList<>();
    RunQuery query = selection.limit(PAGE);
    for (int failures = 0; ; ) {
      try {
        List<RunSummary> page =
            journal.find(runs.isEmpty() ? query : query.after(runs.get(runs.size() - 1)));
        runs.addAll(page);
        if (page.size() < PAGE) {
          return runs;
        }
      } catch (RuntimeException e) {
        if (++failures == LISTING_ATTEMPTS) {
          throw Committer.storeError(e);
        }
        LOG.warn("Could not list the unfinished runs; trying again: {}", e.getMessage());
      }
    }
  }

  void start(Engine engine) {
    if (queue.isEmpty()) {
      done.complete(Map.of());
    } else {
      engine.workers().run(() -> recoverAll(engine));
    }
  }

  private void recoverAll(Engine engine) {
    Map<RunSummary, Failure> failures = new HashMap<>();
    try {
      for (RunSummary run = queue.poll(); run != null; run = queue.poll()) {
        RunSummary current = run;
        engine
            .with(new RunKey(run.tenant(), run.id()), loop -> loop.inBackground(loop::recover))
            .ifPresent(failure -> failures.put(current, failure));
      }
      done.complete(Map.copyOf(failures));
    } catch (RuntimeException | Error e) {
      done.completeExceptionally(e);
    }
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
