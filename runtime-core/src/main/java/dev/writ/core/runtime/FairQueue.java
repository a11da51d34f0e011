package dev.writ.core.runtime;

import dev.writ.run.Tenant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on a bounded number of threads, and shares those between tenants: a free thread goes
 * to the tenant that has the fewest. Thread-safe.
 */
final class FairQueue {
  /** While a tenant has a backlog, one in this many of its threads goes to a task that can wait. */
  private static final int TURN_OF_DEFERRED = 16;

  private final Executor threads;
  private final int limit;

  /**
   * Threads past the limit, for tenants that have none. Otherwise one tenant's hung calls would
   * stop all others.
   */
  private final int reserve;

  private final Map<Tenant, Share> shares = new HashMap<>();

  /** The shares with queued tasks, the one that was served last at the end. */
  private final Set<Share> waiting = new LinkedHashSet<>();

  private int running;

  /** What each thread is running, unless it has given up its place. */
  private final Map<Thread, Job> places = new HashMap<>();

  private static final class Share {
    final Tenant tenant;
    final Queue<Runnable> tasks = new ArrayDeque<>();
    final Queue<Runnable> deferred = new ArrayDeque<>();
    int running;
    long served;

    Share(Tenant tenant) {
      this.tenant = tenant;
    }
  }

  private record Job(Share share, Runnable task) {}

  /** The executor has a thread for every task. No task may throw. */
  FairQueue(Executor threads, int limit) {
    this.threads = threads;
    this.limit = limit;
    this.reserve = limit / 16;
  }

  /** Runs the task only if it need not queue. */
  synchronized boolean offer(Tenant tenant, Runnable task) {
    boolean free = waiting.isEmpty() && running < limit;
    if (free) {
      add(tenant, task);
    }
    return free;
  }

  synchronized void add(Tenant tenant, Runnable task) {
    add(tenant, share -> share.tasks.add(task));
  }

  /**
   * Adds a task that makes further ones, so that it gives way while its tenant has a backlog of
   * those.
   */
  synchronized void defer(Tenant tenant, Runnable task) {
    add(tenant, share -> share.deferred.add(task));
  }

  private void add(Tenant tenant, Consumer<Share> enqueue) {
    Share share = shares.computeIfAbsent(tenant, Share::new);
    enqueue.accept(share);
    waiting.add(share);
    start(take());
  }

  private void start(@Nullable Job first) {
    if (first != null) {
      threads.execute(
          () -> {
            for (Job job = place(first); job != null; job = next()) {
              job.task().run();
            }
          });
    }
  }

  private synchronized @Nullable Job place(@Nullable Job job) {
    if (job != null) {
      places.put(Thread.currentThread(), job);
    }
    return job;
  }

  private synchronized @Nullable Job next() {
    return place(after(Thread.currentThread()));
  }

  /** Gives a thread's place to the next task, although its own task has not ended. */
  synchronized void replace(Thread thread) {
    start(after(thread));
  }

  private @Nullable Job after(Thread thread) {
    Job done = places.remove(thread);
    if (done == null) {
      return null;
    }
    Share share = done.share();
    running--;
    if (--share.running == 0 && !waiting.contains(share)) {
      shares.remove(share.tenant);
    }
    return take();
  }

  private @Nullable Job take() {
    Share next = null;
    for (Iterator<Share> all = waiting.iterator();
        all.hasNext() && (next == null || next.running > 0); ) {
      Share share = all.next();
      next = next == null || share.running < next.running ? share : next;
    }
    if (next == null || running - (next.running == 0 ? reserve : 0) >= limit) {
      return null;
    }
    boolean defers =
        !next.tasks.isEmpty() && (next.deferred.isEmpty() || ++next.served % TURN_OF_DEFERRED != 0);
    Runnable task = (defers ? next.tasks : next.deferred).remove();
    waiting.remove(next);
    if (!next.tasks.isEmpty() || !next.deferred.isEmpty()) {
      waiting.add(next);
    }
    running++;
    next.running++;
    return new Job(next, task);
  }

  /** How many of a tenant's tasks are queued, apart from the deferred ones. */
  synchronized int backlog(Tenant tenant) {
    Share share = shares.get(tenant);
    return share == null ? 0 : share.tasks.size();
  }

  synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }

  synchronized boolean isHalfFree() {
    return limit - running > limit / 2;
  }

  synchronized void clear() {
    waiting.forEach(
        share -> {
          share.tasks.clear();
          share.deferred.clear();
        });
    waiting.clear();
  }
}
