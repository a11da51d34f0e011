package dev.writ.server;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A token bucket for each key, which holds one second's worth. The least recently seen keys are
 * forgotten.
 */
final class Rates {
  private static final long SECOND = 1_000_000_000;
  private static final int KEYS = 10_000;

  /** When each bucket will be full again. */
  private final Map<String, Long> fullAt = new LinkedHashMap<>(16, 0.75f, true);

  private final long interval;
  private final LongSupplier nanos;

  Rates(int perSecond, LongSupplier nanos) {
    this.interval = SECOND / perSecond;
    this.nanos = nanos;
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
    if (fullAt.size() > KEYS) {
      fullAt.remove(fullAt.keySet().iterator().next());
    }
    return true;
  }

  private long debt(String key, long now) {
    return Math.max(0, fullAt.getOrDefault(key, now) - now);
  }
}
