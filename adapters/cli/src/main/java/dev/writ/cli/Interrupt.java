package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Ctrl-C, as the shutdown hook reports it to the thread that runs the command. */
final class Interrupt {
  /** Ample for a cancel and a close. Past it the JVM ends anyway, which the store survives. */
  private static final long PATIENCE_SECONDS = 30;

  private final CompletableFuture<Void> raised = new CompletableFuture<>();
  private volatile boolean worthWaiting;

  /** Cancels what is under way, and returns once the command has had its last word. */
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

  boolean isRaised() {
    return raised.isDone();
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
    if (isRaised()) {
      throw error();
    }
  }

  /** Runs the action on an interrupt, or at once if there has been one. */
  @SuppressWarnings("FutureReturnValueIgnored") // The command repeats the action, and reports it.
  void whenRaised(Runnable action) {
    raised.thenRun(action);
  }

  private static WritException error() {
    return new WritException(ErrorCode.CANCELLED, "Interrupted.");
  }
}
