package dev.writ.core.runtime;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A run's store failures in a row: when to try again, and when to tell those who await the run. */
final class StoreBackoff {
  /** How soon an input is brought again that the journal does not have, and nobody would repeat. */
  static final Duration RETRY = Duration.ofSeconds(1);

  private static final Set<ErrorCode> LASTING =
      Set.of(
          ErrorCode.STORE_CORRUPT,
          ErrorCode.STORE_TOO_NEW,
          ErrorCode.STORE_KEY,
          ErrorCode.PURGED,
          ErrorCode.CLOSED,
          ErrorCode.INTERNAL);
  private static final int TOLERATED = 2;
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final int MAX_DOUBLINGS = 11;

  private int count;
  private @Nullable WritException last;

  static boolean isOutage(Optional<Failure> failure) {
    return failure.filter(why -> why.code().equals(ErrorCode.STORE_FAILED)).isPresent();
  }

  /** Counts a failure. Returns false if it is the last one again, seen further up the stack. */
  boolean add(WritException error) {
    if (error.equals(last)) {
      return false;
    }
    last = error;
    // After a conflict the store is well, and the run only has to be read again.
    count = error.code().equals(ErrorCode.STORE_CONFLICT) ? 0 : count + 1;
    return true;
  }

  void clear() {
    count = 0;
    last = null;
  }

  /** Withholds the verdict until the next failure, as the store may have recovered since. */
  void giveAnotherChance() {
    last = null;
  }

  /** How long to wait before trying again; empty if that cannot help. */
  Optional<Duration> pause() {
    return isLasting()
        ? Optional.empty()
        : Optional.of(Duration.ofMillis(FIRST_PAUSE_MILLIS << Math.min(count, MAX_DOUBLINGS)));
  }

  /** The error for those who await the run, once waiting on is unreasonable. */
  Optional<WritException> verdict() {
    return isLasting() || count > TOLERATED ? Optional.ofNullable(last) : Optional.empty();
  }

  void throwVerdict() {
    verdict()
        .ifPresent(
            error -> {
              throw new WritException(error.code(), error.failure().message(), error);
            });
  }

  private boolean isLasting() {
    return last != null && LASTING.contains(last.code());
  }
}
