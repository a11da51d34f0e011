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
    if (phase == Phase.REPLAY || phase == Phase.DRAIN) {
      new Thread(() -> follow(phase == Phase.REPLAY ? "recover" : "store", phase, say)).start();
    }
  }

  /** Looks at every thread, since a query drains the log on its own before the drain is due. */
  private static void follow(String method, Phase phase, Consumer<String> say) {
    for (boolean inside = false; ; LockSupport.parkNanos(1_000_000)) {
      Thread[] threads = new Thread[Thread.activeCount() + 1];
      if (Arrays.stream(threads, 0, Thread.enumerate(threads)).anyMatch(one -> isIn(one, method))
          != inside) {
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
