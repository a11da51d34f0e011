package dev.writ.postgres;

import dev.writ.run.Tenant;
import dev.writ.spi.Meter;
import dev.writ.spi.Reservation;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The statements on meters, whose tables and functions {@link Format} makes.
 *
 * <p>A meter is a tree of sums over time. A slot of level 0 is a millisecond, and 64 slots make one
 * of the level above. The root, in {@code writ_meters}, is the narrowest slot that spans all of the
 * meter's reservations, so a meter with one reservation is one row. Each slot below it that is not
 * zero is a row of {@code writ_sums}. A reservation changes one slot of each level, and a reading
 * adds up at most 63, whatever time it names and however many reservations there are.
 *
 * <p>A write locks its run's row, and then the roots in the order of their names, so writes cannot
 * deadlock. The server checks the bounds under those locks, within the append's one statement.
 */
final class MeterTables {
  /** Changes meters, and fails with {@link #OVER_BOUND} unless the bounds hold afterwards. */
  static final String RESERVE =
      """
      writ_reserve(?, ?::text[], ?::text[], ?::bigint[], ?::numeric[], ?::int[],
        ?::text[], ?::text[], ?::text[], ?::bigint[], ?::numeric[])""";

  static final String OVER_BOUND = "WR001";

  private static final String OF_METER = " WHERE tenant = ? AND name = ? AND key = ?";

  /** Is added to every time, since no slot spans both negative and positive numbers. */
  private static final long EPOCH = 1L << 48;

  private record Sum(long meter, int level, long slot, BigDecimal amount) {
    static Sum of(ResultSet row) throws SQLException {
      return new Sum(row.getLong(1), row.getInt(2), row.getLong(3), row.getBigDecimal(4));
    }
  }

  private MeterTables() {}

  /** The parameters of {@link #RESERVE}. */
  static List<Object> change(
      Tenant tenant, List<Reservation> removed, List<Reservation> added, List<Meter.Bound> bounds) {
    List<Reservation> all = Stream.concat(removed.stream(), added.stream()).toList();
    return List.of(
        tenant.name(),
        Sql.column(all, Reservation::limit),
        Sql.column(all, Reservation::key),
        Sql.column(all, taken -> tick(taken.time())),
        Sql.column(all, Reservation::amount),
        Stream.concat(removed.stream().map(taken -> "-1"), added.stream().map(taken -> "1"))
            .toArray(String[]::new),
        Sql.column(bounds, bound -> bound.meter().tenant().name()),
        Sql.column(bounds, bound -> bound.meter().limit()),
        Sql.column(bounds, bound -> bound.meter().key()),
        Sql.column(bounds, bound -> bound.after() == null ? null : tick(bound.after())),
        Sql.column(bounds, Meter.Bound::max));
  }

  static Meter.Reading measure(Sql sql, Meter meter, Instant after) throws SQLException {
    return sql.first(
            "SELECT total, (SELECT coalesce(sum(amount), 0) FROM writ_later(m, ?)), latest FROM writ_meters m"
                + OF_METER,
            row ->
                new Meter.Reading(row.getBigDecimal(1), row.getBigDecimal(2), time(row.getLong(3))),
            tick(after),
            meter.tenant().name(),
            meter.limit(),
            meter.key())
        .orElse(Meter.Reading.EMPTY);
  }

  /** It needs a snapshot, since it goes down the tree with a statement for each level. */
  static Optional<Instant> reaches(Sql sql, Meter meter, Instant after, BigDecimal amount)
      throws SQLException {
    Iterator<Sum> sums =
        sql.query(
                "SELECT meter, s.* FROM writ_meters m, writ_later(m, ?) s"
                    + OF_METER
                    + " ORDER BY level, slot",
                Sum::of,
                tick(after),
                meter.tenant().name(),
                meter.limit(),
                meter.key())
            .iterator();
    BigDecimal missing = amount;
    while (sums.hasNext()) {
      Sum sum = sums.next();
      if (sum.amount().compareTo(missing) < 0) {
        missing = missing.subtract(sum.amount());
      } else if (sum.level() == 0) {
        return Optional.of(time(sum.slot()));
      } else {
        sums = children(sql, sum).iterator();
      }
    }
    return Optional.empty();
  }

  private static List<Sum> children(Sql sql, Sum parent) throws SQLException {
    return sql.query(
        """
        SELECT meter, level, slot, amount FROM writ_sums
        WHERE meter = ? AND level = ? AND slot BETWEEN ? AND ? ORDER BY slot""",
        Sum::of,
        parent.meter(),
        parent.level() - 1,
        parent.slot() * 64,
        parent.slot() * 64 + 63);
  }

  private static long tick(Instant time) {
    return time.toEpochMilli() + EPOCH;
  }

  private static Instant time(long tick) {
    return Instant.ofEpochMilli(tick - EPOCH);
  }
}
