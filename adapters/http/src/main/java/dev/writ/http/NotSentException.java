package dev.writ.http;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A request failed before any of it was written, so sending it again repeats nothing. */
public final class NotSentException extends IOException {
  private static final long serialVersionUID = 1;

  NotSentException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
