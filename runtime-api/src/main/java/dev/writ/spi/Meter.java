package dev.writ.spi;

import dev.writ.run.Tenant;
import java.math.BigDecimal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The {@linkplain Reservation reservations} that a tenant's runs have made against one limit for
 * one key.
 *
 * @param limit the limit's name
 * @param key as a reservation has it
 */
public record Meter(Tenant tenant, String limit, String key) {

  /**
   * A meter at one moment. Sums are exact, and have no trailing zeros.
   *
   * @param total the sum of all of its reservations
   * @param recent the sum of those that are later than the time which was asked about
   * @param latest no reservation is later than this
   */
  public record Reading(BigDecimal total, BigDecimal recent, Instant latest) {

    /** Of a meter with no reservations. */
    public static final Reading EMPTY =
        new Reading(BigDecimal.ZERO, BigDecimal.ZERO, Instant.EPOCH);

    /** Brings the sums into the form in which they are compared. */
    public Reading {
      total = total.stripTrailingZeros();
      recent = recent.stripTrailingZeros();
    }
  }

  /**
   * What a meter may hold at most once an append's own reservations are in it.
   *
   * @param after only later reservations count, or all of them if this is null
   */
  public record Bound(Meter meter, @Nullable Instant after, BigDecimal max) {}
}
