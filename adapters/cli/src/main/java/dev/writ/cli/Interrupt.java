package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * A signal that ends the process, as the shutdown hook reports it to the thread that runs the
 * command. Only Ctrl-C cancels a run. Any other, such as the SIGTERM that stops a container, leaves
 * it to be resumed.
 */
final class Interrupt {
  /** Ample for a cancel and a close. Past it the JVM ends anyway, which the store survives. */
  private static final long PATIENCE_SECONDS = 30;

  private final CompletableFuture<Void> raised = new CompletableFuture<>();
  private volatile boolean worthWaiting;
  private volatile boolean ctrlC;

  /** Notes that the interrupt which follows is a person's Ctrl-C. */
  void pressCtrlC() {
    ctrlC = true;
  }

  /** Whether it has been raised, and by Ctrl-C. */
  boolean cancels() {
    return raised.isDone() && ctrlC;
  }

  /** Ends what is under way, and returns once the command has had its last word. */
  void raise(Terminal terminal) {
    raised.complete(null);
    if (worthWaiting) {
      terminal.awaitReport(Duration.ofSeconds(PATIENCE_SECONDS));
    }
    terminal.report(Report.of(error()));
  }

  void await() {
    raised.join();
  }

  /** From now on the command holds something that it must be allowed to close. */
  void defer() {
    worthWaiting = true;
  }

  void undefer() {
    worthWaiting = false;
  }

  /** Refuses to begin anything once interrupted. */
  void check() {
    if (raised.isDone()) {
      throw error();
    }
  }

  /**
   * The result of a wait, or empty if an interrupt comes first. The wait ends when its source is
   * closed.
   */
  <T> Optional<T> unlessRaised(Supplier<T> wait) {
    CompletableFuture<T> result =
        CompletableFuture.supplyAsync(
            wait,
            task -> {
              Thread waiter = new Thread(task, "writ-await");
              waiter.setDaemon(true);
              waiter.start();
            });
    try {
      CompletableFuture.anyOf(result, raised).join();
      return result.isDone() ? Optional.of(result.join()) : Optional.empty();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private WritException error() {
    return ctrlC
        ? new WritException(ErrorCode.CANCELLED, "Interrupted.")
        : new WritException(ErrorCode.CLOSED, "Stopped by a signal.");
  }
}
