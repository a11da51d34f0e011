package dev.writ.testkit;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A clock that moves only when told to. Thread-safe. After moving it, await the run: its timers and
 * expiries that are due then take effect.
 */
public final class SettableClock extends Clock {
  private final AtomicReference<Instant> now;
  private final ZoneId zone;

  private SettableClock(AtomicReference<Instant> now, ZoneId zone) {
    this.now = now;
    this.zone = zone;
  }

  /** A clock in UTC that stands at this time. */
  public static SettableClock at(Instant time) {
    return new SettableClock(new AtomicReference<>(requireNonNull(time, "time")), ZoneOffset.UTC);
  }

  /** Moves it by this much. */
  public void advance(Duration time) {
    now.updateAndGet(before -> before.plus(time));
  }

  /** Moves it to this time, which may be an earlier one. */
  public void set(Instant time) {
    now.set(requireNonNull(time, "time"));
  }

  @Override
  public Instant instant() {
    return requireNonNull(now.get());
  }

  @Override
  public ZoneId getZone() {
    return zone;
  }

  /** A view in another zone, which moves with this clock. */
  @Override
  public Clock withZone(ZoneId other) {
    return new SettableClock(now, requireNonNull(other, "zone"));
  }
}
