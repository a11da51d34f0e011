package dev.writ.samples.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** Ways to offer work. Each returns when all of it has ended, and throws if any of it threw. */
final class Load {
  /** Far more than are busy at once, unless the work falls behind. */
  private static final int MOST_CALLERS = 256;

  private Load() {}

  /** Each caller begins again as soon as it has finished. Gives the calls made in a second. */
  static double rate(int callers, Duration time, Runnable work) {
    AtomicLong calls = new AtomicLong();
    long start = System.nanoTime();
    together(
        callers,
        () -> {
          do {
            work.run();
            calls.incrementAndGet();
          } while (System.nanoTime() - start < time.toNanos());
        });
    return calls.get() * 1e9 / (double) (System.nanoTime() - start);
  }

  /**
   * Begins calls at a steady rate, whether or not earlier ones have ended. Each latency, in
   * milliseconds, counts from when its call was due, so a stall counts against all that it delays.
   */
  static Sample latencies(double perSecond, Duration time, Runnable work) {
    int count = (int) Math.ceil(perSecond * (double) time.toMillis() / 1000);
    List<CompletableFuture<Double>> calls = new ArrayList<>();
    Semaphore room = new Semaphore(MOST_CALLERS);
    ExecutorService callers = Executors.newCachedThreadPool();
    try {
      long start = System.nanoTime();
      for (int i = 0; i < count; i++) {
        long due = start + (long) (i * 1e9 / perSecond);
        while (due - System.nanoTime() > 0) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
        room.acquireUninterruptibly();
        calls.add(
            CompletableFuture.runAsync(work, callers)
                .whenComplete((done, failure) -> room.release())
                .thenApply(done -> (System.nanoTime() - due) / 1e6));
      }
      return new Sample(calls.stream().mapToDouble(CompletableFuture::join).toArray());
    } finally {
      callers.shutdownNow();
    }
  }

  /** Does the work for each number from zero up to the count, 64 at once. */
  static void each(int count, IntConsumer work) {
    AtomicInteger next = new AtomicInteger();
    together(
        64,
        () -> {
          for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
            work.accept(i);
          }
        });
  }

  private static void together(int callers, Runnable work) {
    ExecutorService threads = Executors.newFixedThreadPool(callers);
    try {
      CompletableFuture.allOf(
              Stream.generate(() -> CompletableFuture.runAsync(work, threads))
                  .limit(callers)
                  .toArray(CompletableFuture<?>[]::new))
          .join();
    } finally {
      threads.shutdownNow();
    }
  }
}
