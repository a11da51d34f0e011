package dev.writ.server;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * A token bucket for each key, which holds one second's worth. Beyond a bound, keys that are seldom
 * seen are forgotten.
 */
final class Rates {
  private static final long SECOND = 1_000_000_000;
  private static final int KEYS = 10_000;

  /** When each bucket will be full again. */
  private final Cache<String, Long> fullAt;

  private final long interval;
  private final LongSupplier nanos;

  Rates(int perSecond, LongSupplier nanos) {
    this.interval = SECOND / perSecond;
    this.nanos = nanos;
    // A bucket is full again after a second, and then leaves its place to one that is in use.
    this.fullAt =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(KEYS)
            .ticker(nanos::getAsLong)
            .expireAfterWrite(Duration.ofNanos(SECOND))
            .build();
  }

  synchronized boolean allows(String key) {
    return debt(key, nanos.getAsLong()) + interval <= SECOND;
  }

  synchronized boolean take(String key) {
    if (!allows(key)) {
      return false;
    }
    long now = nanos.getAsLong();
    fullAt.put(key, now + debt(key, now) + interval);
    return true;
  }

  private long debt(String key, long now) {
    return Math.max(0, fullAt.asMap().getOrDefault(key, now) - now);
  }
}
