package dev.writ.core.runtime;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The host's code on one of Writ's threads, where it can be timed and interrupted. */
final class Interruptible {
  private @Nullable Thread thread;
  private boolean interrupted;

  /**
   * Runs the code on this thread, and leaves the thread with no interrupt pending, and with the MDC
   * and the context class loader that it had.
   *
   * @param timeout cancelled when the code ends
   * @return empty if the job was interrupted before it began
   */
  <T> Optional<T> run(Supplier<T> code, @Nullable Future<?> timeout) {
    Map<String, String> names = MDC.getCopyOfContextMap();
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    try {
      return begin() ? Optional.of(code.get()) : Optional.empty();
    } finally {
      end();
      Thread.currentThread().setContextClassLoader(loader);
      MDC.setContextMap(names == null ? Map.of() : names);
      if (timeout != null) {
        timeout.cancel(false);
      }
    }
  }

  /**
   * Runs other code inside this one's, on its thread. An interrupt of this one waits until that has
   * ended.
   */
  void runShielded(Runnable other) {
    end();
    try {
      other.run();
    } finally {
      if (!begin()) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private synchronized boolean begin() {
    thread = Thread.currentThread();
    return !interrupted;
  }

  private synchronized void end() {
    thread = null;
    Thread.interrupted();
  }

  synchronized void interrupt() {
    if (thread != null && !interrupted) {
      thread.interrupt();
    }
    interrupted = true;
  }

  synchronized boolean wasInterrupted() {
    return interrupted;
  }
}
