package dev.writ.faults;

import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Announces the phases that no caller of the store can see, from samples of a thread's stack. It is
 * late by a millisecond or so at either end.
 */
final class Watcher {
  private static final String DRAIN = "dev.writ.duckdb.Drain";

  private Watcher() {}

  static void watch(Phase phase, Consumer<String> say) {
    Thread opener = Thread.currentThread();
    if (phase == Phase.REPLAY) {
      new Thread(() -> follow(opener, "recover", phase, say)).start();
    } else if (phase == Phase.DRAIN) {
      new Thread(() -> follow(named("writ-duckdb-drain"), "store", phase, say)).start();
    }
  }

  private static Thread named(String name) {
    while (true) {
      Thread[] threads = new Thread[Thread.activeCount() + 1];
      for (Thread thread : Arrays.copyOf(threads, Thread.enumerate(threads))) {
        if (thread.getName().equals(name)) {
          return thread;
        }
      }
      LockSupport.parkNanos(20_000_000);
    }
  }

  private static void follow(Thread thread, String method, Phase phase, Consumer<String> say) {
    for (boolean inside = false; thread.isAlive(); LockSupport.parkNanos(1_000_000)) {
      if (isIn(thread, method) != inside) {
        inside = !inside;
        say.accept((inside ? "begin " : "end ") + phase);
      }
    }
  }

  private static boolean isIn(Thread thread, String method) {
    return thread.getState() == Thread.State.RUNNABLE
        && Stream.of(thread.getStackTrace())
            .anyMatch(at -> at.getClassName().equals(DRAIN) && at.getMethodName().equals(method));
  }
}
