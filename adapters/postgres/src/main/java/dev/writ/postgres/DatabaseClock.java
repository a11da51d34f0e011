package dev.writ.postgres;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/**
 * The database's clock, as last read and carried on by elapsed time. Only {@link #adjust} makes a
 * request. Thread-safe.
 */
final class DatabaseClock implements InstantSource {
  /**
   * A smaller difference is left alone, so that the jitter of a round trip does not move time back
   * and forth.
   */
  private static final Duration TOLERANCE = Duration.ofMillis(50);

  private static final Duration BETWEEN_READINGS = Duration.ofSeconds(10);

  private final Database database;
  private volatile long adjusted = System.nanoTime();
  private volatile Reading reading;

  private record Reading(Instant time, long nanos, Duration error) {
    Instant now() {
      return time.plusNanos(System.nanoTime() - nanos);
    }
  }

  DatabaseClock(Database database) {
    this.database = database;
    this.reading = database.use("read the time from", DatabaseClock::read);
  }

  private static Reading read(Sql sql) throws SQLException {
    long before = System.nanoTime();
    Instant time =
        sql.first("SELECT clock_timestamp() AS now", row -> Sql.time(row, "now")).orElseThrow();
    long half = (System.nanoTime() - before) / 2;
    return new Reading(time, before + half, Duration.ofNanos(half));
  }

  /** Reads the database's clock again, unless that was done a moment ago. */
  void adjust() {
    if (System.nanoTime() - adjusted < BETWEEN_READINGS.toNanos()) {
      return;
    }
    adjusted = System.nanoTime();
    Reading fresh = database.use("read the time from", DatabaseClock::read);
    if (Duration.between(instant(), fresh.now()).abs().compareTo(TOLERANCE.plus(fresh.error()))
        > 0) {
      reading = fresh;
    }
  }

  @Override
  public Instant instant() {
    return reading.now();
  }
}
