package dev.writ.core.crypt;

import static java.util.Objects.requireNonNullElse;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Meter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The meters of an encrypted store, whose keys are HMACs.
 *
 * <p>While a change of key is unfinished, a meter has a part under each generation. Only the
 * current part is appended to, and the earlier ones only lose runs to it. So what they held a
 * moment ago is never too little, and it is exact if they still hold the same afterwards.
 */
record SealedMeters(Journal raw, Keys keys) {

  /** Appends what is sealed already, within bounds that are not. */
  void append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    List<Meter.Bound> left = bounds.stream().map(this::leftForCurrent).toList();
    while (true) {
      try {
        raw.append(run, entries, left);
        return;
      } catch (WritException e) {
        if (!e.code().equals(ErrorCode.STORE_CONFLICT)) {
          throw e;
        }
        // A run that has moved to the current generation meanwhile was counted twice.
        List<Meter.Bound> tried = left;
        left = bounds.stream().map(this::leftForCurrent).toList();
        if (left.equals(tried)) {
          throw e;
        }
      }
    }
  }

  private Meter.Bound leftForCurrent(Meter.Bound bound) {
    Meter.Reading earlier =
        earlier(bound.meter(), requireNonNullElse(bound.after(), Instant.EPOCH));
    return new Meter.Bound(
        under(keys.current(), bound.meter()),
        bound.after(),
        bound.max().subtract(bound.after() == null ? earlier.total() : earlier.recent()));
  }

  Meter.Reading measure(Meter meter, Instant after) {
    Meter.Reading reading = whole(meter, after);
    // After a rotation these keys would find nothing, and say that nothing is taken.
    keys.checkCurrent(raw);
    return reading;
  }

  Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    Optional<Instant> time =
        keys.oldest() == keys.current()
            ? raw.reaches(under(keys.current(), meter), after, amount)
            : bisect(meter, after, amount);
    keys.checkCurrent(raw);
    return time;
  }

  /** No part can answer alone: one may hold a reservation, and another what gave it back. */
  private Optional<Instant> bisect(Meter meter, Instant after, BigDecimal amount) {
    Meter.Reading all = whole(meter, after);
    BigDecimal beyond = all.recent().subtract(amount);
    if (beyond.signum() < 0) {
      return Optional.empty();
    }
    long early = after.toEpochMilli();
    long enough = all.latest().toEpochMilli();
    while (enough - early > 1) {
      long middle = early + (enough - early) / 2;
      if (whole(meter, Instant.ofEpochMilli(middle)).recent().compareTo(beyond) <= 0) {
        enough = middle;
      } else {
        early = middle;
      }
    }
    return Optional.of(Instant.ofEpochMilli(enough));
  }

  private Meter.Reading whole(Meter meter, Instant after) {
    Meter.Reading earlier = earlier(meter, after);
    while (true) {
      Meter.Reading current = raw.measure(under(keys.current(), meter), after);
      Meter.Reading before = earlier;
      earlier = earlier(meter, after);
      if (earlier.equals(before)) {
        return plus(earlier, current);
      }
    }
  }

  /** Oldest first, so that what was given back is never seen without what was taken. */
  private Meter.Reading earlier(Meter meter, Instant after) {
    return IntStream.range(keys.oldest(), keys.current())
        .mapToObj(generation -> raw.measure(under(generation, meter), after))
        .reduce(Meter.Reading.EMPTY, SealedMeters::plus);
  }

  private Meter under(int generation, Meter meter) {
    return new Meter(
        meter.tenant(), meter.limit(), keys.hmac(generation, meter.tenant(), meter.key()));
  }

  private static Meter.Reading plus(Meter.Reading one, Meter.Reading other) {
    return new Meter.Reading(
        one.total().add(other.total()),
        one.recent().add(other.recent()),
        one.latest().isAfter(other.latest()) ? one.latest() : other.latest());
  }
}
