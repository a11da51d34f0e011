package dev.writ.core.eval;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;

/** Begins at a recording's time and runs at the real pace, apart from the waits that it skips. */
final class TrialClock extends Clock {
  private final AtomicReference<Duration> offset;
  private final ZoneId zone;

  TrialClock(Instant start) {
    this(new AtomicReference<>(Duration.between(Instant.now(), start)), ZoneOffset.UTC);
  }

  private TrialClock(AtomicReference<Duration> offset, ZoneId zone) {
    this.offset = offset;
    this.zone = zone;
  }

  void skipTo(Instant time) {
    Duration left = Duration.between(instant(), time);
    offset.updateAndGet(known -> left.isNegative() ? known : known.plus(left));
  }

  @Override
  public Instant instant() {
    return Instant.now().plus(requireNonNull(offset.get()));
  }

  @Override
  public ZoneId getZone() {
    return zone;
  }

  @Override
  public Clock withZone(ZoneId other) {
    return new TrialClock(offset, other);
  }
}
