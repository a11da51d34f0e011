package dev.writ.core.store;

import static java.util.Objects.requireNonNull;

import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The meters of a {@link MemoryJournal}. Not thread-safe. */
final class MemoryMeters {
  private final Map<Meter, Sums> meters = new HashMap<>();

  /** One meter. It remembers the last window, so that the next costs only their difference. */
  private static final class Sums {
    final NavigableMap<Instant, BigDecimal> byTime = new TreeMap<>();
    BigDecimal total = BigDecimal.ZERO;
    Instant after = Instant.MAX;
    BigDecimal recent = BigDecimal.ZERO;
    Instant latest = Instant.MIN;
    long count;

    void add(Instant time, BigDecimal amount) {
      if (byTime.merge(time, amount, BigDecimal::add).signum() == 0) {
        byTime.remove(time);
      }
      total = total.add(amount);
      recent = time.isAfter(after) ? recent.add(amount) : recent;
    }

    BigDecimal laterThan(Instant time) {
      recent =
          time.isAfter(after)
              ? recent.subtract(between(after, time))
              : recent.add(between(time, after));
      after = time;
      return recent;
    }

    private BigDecimal between(Instant from, Instant to) {
      return byTime.subMap(from, false, to, true).values().stream()
          .reduce(BigDecimal.ZERO, BigDecimal::add);
    }
  }

  void add(Tenant tenant, List<Entry> entries) {
    change(tenant, entries, 1);
  }

  void remove(Tenant tenant, List<Entry> entries) {
    change(tenant, entries, -1);
  }

  private void change(Tenant tenant, List<Entry> entries, int sign) {
    for (Entry entry : entries) {
      for (Reservation taken : entry.reservations()) {
        Meter meter = new Meter(tenant, taken.limit(), taken.key());
        Sums sums = meters.computeIfAbsent(meter, unused -> new Sums());
        sums.add(taken.time(), sign < 0 ? taken.amount().negate() : taken.amount());
        sums.count += sign;
        if (sums.count == 0) {
          meters.remove(meter);
        }
      }
    }
  }

  /** Takes note of entries that were stored. Those that were only tried leave no latest time. */
  void keep(Tenant tenant, List<Entry> entries) {
    for (Entry entry : entries) {
      for (Reservation taken : entry.reservations()) {
        Sums sums = requireNonNull(meters.get(new Meter(tenant, taken.limit(), taken.key())));
        sums.latest = taken.time().isAfter(sums.latest) ? taken.time() : sums.latest;
      }
    }
  }

  boolean holds(Meter.Bound bound) {
    Sums sums = meters.getOrDefault(bound.meter(), new Sums());
    return (bound.after() == null ? sums.total : sums.laterThan(bound.after()))
            .compareTo(bound.max())
        <= 0;
  }

  Meter.Reading measure(Meter meter, Instant after) {
    Sums sums = meters.get(meter);
    if (sums == null) {
      return Meter.Reading.EMPTY;
    }
    Instant latest = sums.latest;
    return new Meter.Reading(
        sums.total, after.isBefore(latest) ? sums.laterThan(after) : BigDecimal.ZERO, latest);
  }

  Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    BigDecimal sum = BigDecimal.ZERO;
    for (Map.Entry<Instant, BigDecimal> at :
        meters.getOrDefault(meter, new Sums()).byTime.tailMap(after, false).entrySet()) {
      sum = sum.add(at.getValue());
      if (sum.compareTo(amount) >= 0) {
        return Optional.of(at.getKey());
      }
    }
    return Optional.empty();
  }
}
