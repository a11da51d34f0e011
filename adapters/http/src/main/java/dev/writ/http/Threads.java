package dev.writ.http;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes a client's daemon threads and waits for them, since a stopped pool may still have some. */
final class Threads implements ThreadFactory {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Set<Thread> made = ConcurrentHashMap.newKeySet();
  private final AtomicInteger count = new AtomicInteger();

  @Override
  public Thread newThread(Runnable work) {
    made.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
    Thread thread = new Thread(work, "writ-http-" + count.incrementAndGet());
    thread.setDaemon(true);
    made.add(thread);
    return thread;
  }

  void join() throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (Thread thread : made) {
      TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
    }
  }
}
