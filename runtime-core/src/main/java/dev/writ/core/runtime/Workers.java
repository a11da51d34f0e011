package dev.writ.core.runtime;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A runtime's threads. They start on demand, and end when idle or closed. */
final class Workers {
  private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

  /** How long interrupted code has to end, which for a process includes ending its children. */
  private static final Duration UNWINDING = Duration.ofSeconds(5);

  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final AtomicInteger created = new AtomicInteger();
  private final ExecutorService pool = Executors.newCachedThreadPool(this::newThread);
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, this::newThread);

  private final Queue<Runnable> queuedSteps = new ArrayDeque<>();
  private final int slots;
  private int freeSlots;

  Workers(int steps) {
    slots = steps;
    freeSlots = steps;
    timer.setRemoveOnCancelPolicy(true);
  }

  private Thread newThread(Runnable body) {
    threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
    Thread thread = new Thread(body, "writ-" + created.incrementAndGet());
    // An exit in the middle of a run is a crash like any other, and is recovered from.
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }

  /**
   * Runs a task now. After closing, tasks are dropped: the journal has all that they would need.
   */
  void run(Runnable task) {
    try {
      pool.execute(() -> runLogged(task));
    } catch (RejectedExecutionException e) {
      LOG.debug("A task was dropped because the runtime is closed");
    }
  }

  private void runLogged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      if (!(e instanceof WritException known && known.code().equals(ErrorCode.CLOSED))) {
        LOG.error("A background task failed", e);
      }
    }
  }

  /** Runs a step when fewer than the limit are executing. */
  synchronized void runStep(Runnable step) {
    if (freeSlots == 0) {
      queuedSteps.add(step);
      return;
    }
    freeSlots--;
    run(
        () -> {
          for (Runnable next = step; next != null; next = nextStep()) {
            runLogged(next);
          }
        });
  }

  synchronized boolean hasThreadsToSpare() {
    return freeSlots > slots / 2;
  }

  synchronized boolean hasQueue() {
    return !queuedSteps.isEmpty();
  }

  private synchronized @Nullable Runnable nextStep() {
    freeSlots += queuedSteps.isEmpty() ? 1 : 0;
    return queuedSteps.poll();
  }

  /** Runs a task later, and not on the timer's thread, which must never wait for a store. */
  Future<?> after(Duration delay, Runnable task) {
    try {
      return timer.schedule(
          () -> run(task), TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException e) {
      return new CompletableFuture<>();
    }
  }

  /** Like {@link #after}, for a task that checks for itself whether it is still wanted. */
  @SuppressWarnings("FutureReturnValueIgnored") // Its failure is logged where it runs.
  void later(Duration delay, Runnable task) {
    after(delay, task);
  }

  /** The mark is added to the name of each thread that cannot be stopped. */
  void close(String mark) {
    timer.shutdownNow();
    pool.shutdown();
    Deadline deadline = Deadline.after(UNWINDING);
    threads.remove(Thread.currentThread());
    try {
      for (Thread thread : threads) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline.nanosLeft());
        if (thread.isAlive()) {
          thread.setName(thread.getName() + mark);
          LOG.warn(
              "Thread {} outlives the runtime, because the code on it ignores interrupts",
              thread.getName());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
