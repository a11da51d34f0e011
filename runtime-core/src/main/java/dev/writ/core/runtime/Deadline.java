package dev.writ.core.runtime;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A point in elapsed time. The host's clock has no say in how long a thread waits. */
public record Deadline(long startNanos, long nanos) {
  static Deadline after(@Nullable Duration timeout) {
    return new Deadline(
        System.nanoTime(),
        timeout == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(timeout));
  }

  long nanosLeft() {
    return Math.max(0, nanos) - (System.nanoTime() - startNanos);
  }
}
