package dev.writ.core.gate;

import dev.writ.error.WritException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads what the host's code threw. */
public final class Thrown {
  private static final int MAX_CAUSES = 10;

  private Thrown() {}

  /** The exception and its root cause, on one line and without a stack trace. */
  public static String describe(Throwable thrown) {
    Throwable root = causes(thrown).reduce((outer, inner) -> inner).orElse(thrown);
    String text = one(thrown);
    return text.contains(String.valueOf(root.getMessage())) || root.equals(thrown)
        ? text
        : text + " (caused by " + one(root) + ")";
  }

  /** Whether the code stopped waiting for something that may still be going on. */
  public static boolean isTimeout(Throwable thrown) {
    // By name, since every client library has a timeout type of its own.
    return causes(thrown)
        .anyMatch(
            cause ->
                cause instanceof InterruptedException
                    || cause instanceof InterruptedIOException
                    || cause.getClass().getSimpleName().contains("Timeout"));
  }

  /** Whether a reply may have been lost on its way. */
  public static boolean isTransport(Throwable thrown) {
    return isTimeout(thrown) || causes(thrown).anyMatch(IOException.class::isInstance);
  }

  private static String one(Throwable thrown) {
    String message = thrown.getMessage();
    if (thrown instanceof WritException && message != null) {
      return message;
    }
    return thrown.getClass().getSimpleName() + (message == null ? "" : ": " + message);
  }

  private static Stream<Throwable> causes(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }
}
