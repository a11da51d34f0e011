package dev.writ.core.runtime;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import java.util.Optional;

/**
 * The histories of the runs that last stopped at a wait. Without it, a run with a thousand timers
 * would be read a thousand times.
 */
final class HistoryCache {
  private static final long MAX_BYTES = 256L << 20;

  /** What the smallest run counts for, which bounds how many are kept. */
  private static final long MIN_BYTES = MAX_BYTES / 64;

  /** The same for a run in an outage. Thousands of those can be woken every few seconds. */
  private static final long MIN_BYTES_IN_OUTAGE = MAX_BYTES / 8192;

  private final Cache<RunKey, History> histories =
      Caffeine.newBuilder()
          .softValues()
          .maximumWeight(MAX_BYTES)
          .weigher((RunKey run, History history) -> weight(history.state()))
          .executor(Runnable::run)
          .build();

  private static int weight(RunState state) {
    boolean inOutage =
        state.waits().expiring().stream().anyMatch(wait -> state.outage(wait.about()).isPresent());
    return (int)
        Math.min(MAX_BYTES, Math.max(inOutage ? MIN_BYTES_IN_OUTAGE : MIN_BYTES, state.bytes()));
  }

  void put(RunKey run, History history) {
    histories.put(run, history);
  }

  Optional<History> take(RunKey run) {
    return Optional.ofNullable(histories.asMap().remove(run));
  }
}
