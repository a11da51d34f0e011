package dev.writ.core.runtime;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A runtime's threads. They start on demand, and end when idle or closed. Steps, the host's other
 * code and Writ's own chores each have a bounded number, so that none can use up the threads of
 * another. A call runs on its step's thread, or has one of its own for as long as its step holds
 * one.
 */
final class Workers {
  private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

  /** How long interrupted code has to end, which for a process includes ending its children. */
  private static final Duration UNWINDING = Duration.ofSeconds(5);

  private static final int THREADS_FOR_CHORES = 32;
  private static final int THREADS_FOR_HOOKS = 64;

  /** Less than the delay of any timer that every call sets. */
  private static final Duration TICK = Duration.ofMillis(4);

  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  /** The known generation of the run whose step or tool a thread is executing. */
  @SuppressWarnings("ThreadLocalUsage") // Each runtime has a store, and so generations, of its own.
  private final ThreadLocal<Long> generation = new ThreadLocal<>();

  private final AtomicInteger created = new AtomicInteger();
  private final ExecutorService pool = Executors.newCachedThreadPool(this::newThread);
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, this::newThread);

  private final FairQueue steps;
  private final AtomicBoolean ticking = new AtomicBoolean();
  private final FairQueue hooks = new FairQueue(this::runNow, THREADS_FOR_HOOKS);
  private final FairQueue chores = new FairQueue(this::runNow, THREADS_FOR_CHORES);

  Workers(int steps) {
    this.steps = new FairQueue(this::runNow, steps);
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
   * Runs a task on a thread of its own. After closing, tasks are dropped: the journal has all that
   * they would need.
   */
  void runNow(Runnable task) {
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

  /** Runs a short task of Writ's own, which may wait for the store. */
  void run(Runnable task) {
    chores.add(Tenant.DEFAULT, () -> runLogged(task));
  }

  /** Runs the host's code that belongs to no step, such as a look-up hook. */
  void runHook(Tenant tenant, Runnable task) {
    hooks.add(tenant, () -> runLogged(task));
  }

  /** Runs a step only if it need not queue. */
  boolean offerStep(Tenant tenant, Runnable step) {
    return steps.offer(tenant, () -> runLogged(step));
  }

  void queueStep(Tenant tenant, Runnable step) {
    steps.add(tenant, () -> runLogged(step));
  }

  /**
   * Wakes a run when there is room for its steps, so that runs which fall due together are not all
   * in memory at once.
   */
  void queueWakeUp(Tenant tenant, Runnable wakeUp) {
    steps.defer(tenant, () -> runLogged(wakeUp));
  }

  /** Stops counting a step's thread that is still in a tool, which may never return. */
  void writeOff(Thread thread) {
    steps.replace(thread);
  }

  int backlog(Tenant tenant) {
    return steps.backlog(tenant);
  }

  boolean hasThreadsToSpare() {
    return steps.isHalfFree();
  }

  boolean hasQueue() {
    return !steps.isEmpty();
  }

  /**
   * Runs the code of a run on this thread. A run that the code starts is held whenever that run is,
   * since its original may have started it too.
   */
  <T> T onBehalfOf(long known, Supplier<T> code) {
    Long outer = generation.get();
    generation.set(known);
    try {
      return code.get();
    } finally {
      generation.set(outer);
    }
  }

  Optional<Long> callersGeneration() {
    return Optional.ofNullable(generation.get());
  }

  /** Whether the caller is a step, a tool or a hook of this runtime. */
  boolean isOwnThread() {
    return threads.contains(Thread.currentThread());
  }

  /** Runs a task later, and not on the timer's thread, which must never wait for a store. */
  Future<?> after(Duration delay, Runnable task) {
    return schedule(delay, () -> run(task));
  }

  /** Like {@link #later}, for a rare task that must not queue behind others. */
  @SuppressWarnings("FutureReturnValueIgnored") // Its failure is logged where it runs.
  void soonAfter(Duration delay, Runnable task) {
    schedule(delay, () -> runNow(task));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A tick cannot fail.
  private Future<?> schedule(Duration delay, Runnable handOff) {
    try {
      // A timer that is first in the queue wakes the timer's thread, and each call sets and cancels
      // several. An empty task in front of them spares that.
      if (!ticking.get() && ticking.compareAndSet(false, true)) {
        timer.schedule(() -> ticking.set(false), TICK.toNanos(), TimeUnit.NANOSECONDS);
      }

      return timer.schedule(handOff, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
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
    List.of(steps, hooks, chores).forEach(FairQueue::clear);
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
