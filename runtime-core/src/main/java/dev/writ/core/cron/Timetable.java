package dev.writ.core.cron;

import static dev.writ.core.document.Errors.misuse;

import com.cronutils.model.time.ExecutionTime;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.stream.Stream;

/**
 * The times that a cron expression names in a zone. They are whole seconds. Thread-safe.
 *
 * <p>cron-utils is asked only about a calendar whose clocks never change. Given a zone, it leaves
 * out a daily 02:30 when the clocks go forward, and gives {@code 0,30 2 * * *} twice when they go
 * back. The rules here are those of Unix cron. An expression for every hour follows the time that
 * passes. One that names hours is due once: when the clocks first show its time, or jump over it.
 */
public final class Timetable {
  private final List<String> fields;
  private final ZoneId zone;
  private final ExecutionTime calendar;
  private final boolean everyHour;

  /** Refuses a bad expression with {@code invalid_use}, and says how to mend it. */
  public Timetable(String cron, ZoneId zone) {
    this.fields = CronSyntax.fields(cron);
    this.zone = zone;
    this.calendar = ExecutionTime.forCron(CronSyntax.parse(fields));
    this.everyHour = CronSyntax.isEveryHour(fields);
  }

  /** The expression and the zone, in a form that does not depend on case, spacing or names. */
  public String definition() {
    return String.join(" ", fields) + " " + zone.getId();
  }

  /** The first due time that is later than this one. */
  public Instant after(Instant time) {
    Instant second = time.truncatedTo(ChronoUnit.SECONDS);
    return everyHour ? byElapsedTime(second) : byTimeOfDay(second);
  }

  private Instant byElapsedTime(Instant time) {
    Instant from = time;
    ZoneOffset offset = zone.getRules().getOffset(time);
    ZoneOffsetTransition change = zone.getRules().nextTransition(time);
    while (true) {
      Instant due = next(LocalDateTime.ofInstant(from, offset)).toInstant(offset);
      if (change == null || due.isBefore(change.getInstant())) {
        return due;
      }
      from = change.getInstant().minusSeconds(1);
      offset = change.getOffsetAfter();
      change = zone.getRules().nextTransition(change.getInstant());
    }
  }

  private Instant byTimeOfDay(Instant time) {
    LocalDateTime local = LocalDateTime.ofInstant(time, zone);
    while (true) {
      local = next(local);
      ZoneOffsetTransition change = zone.getRules().getTransition(local);
      Instant due =
          change != null && change.isGap() ? change.getInstant() : local.atZone(zone).toInstant();
      if (due.isAfter(time)) {
        return due;
      }
    }
  }

  private LocalDateTime next(LocalDateTime local) {
    return calendar
        .nextExecution(local.atZone(ZoneOffset.UTC))
        .orElseThrow(() -> misuse("It names a day that never comes. L is a month's last day."))
        .toLocalDateTime();
  }

  /**
   * The first due time after {@code from} that leaves at most {@code most} due by {@code now},
   * itself included. The others are not visited, so a long outage costs little more than a short
   * one.
   */
  public Instant firstOfLast(int most, Instant from, Instant now) {
    long low = from.getEpochSecond();
    long high = hasMoreThan(most, low, now) ? now.getEpochSecond() : low;
    while (low < high) {
      long middle = low + (high - low) / 2;
      if (hasMoreThan(most, middle, now)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return after(Instant.ofEpochSecond(high));
  }

  private boolean hasMoreThan(int most, long afterSecond, Instant now) {
    return Stream.iterate(
                after(Instant.ofEpochSecond(afterSecond)), due -> !due.isAfter(now), this::after)
            .limit(most + 1L)
            .count()
        > most;
  }
}
