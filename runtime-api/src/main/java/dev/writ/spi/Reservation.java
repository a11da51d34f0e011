package dev.writ.spi;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;

/**
 * An amount that an event takes from a limit which spans runs. It outlives a purge of its run.
 *
 * @param limit the limit's name
 * @param key the {@linkplain dev.writ.run.RunIndex#fingerprint fingerprint} of what the limit is
 *     counted for. An encrypted store keeps and returns an HMAC of it.
 * @param time when it begins to count, kept to the millisecond
 * @param amount exact, without trailing zeros. A negative one gives back what was taken.
 */
public record Reservation(String limit, String key, Instant time, BigDecimal amount) {
  static final Comparator<Reservation> ORDER =
      Comparator.comparing(Reservation::time)
          .thenComparing(Reservation::limit)
          .thenComparing(Reservation::key)
          .thenComparing(Reservation::amount);

  /** Brings the time and the amount into the form in which they are kept. */
  public Reservation {
    requireNonNull(limit, "limit");
    requireNonNull(key, "key");
    time = time.truncatedTo(ChronoUnit.MILLIS);
    amount = amount.stripTrailingZeros();
  }
}
