package dev.writ.core.cron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.writ.error.WritException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimetableTest {
  /** A Friday. */
  private static final Instant NEW_YEAR = Instant.parse("2027-01-01T00:00:00Z");

  private static List<Instant> times(Timetable timetable, Instant from, int count) {
    return Stream.iterate(timetable.after(from), timetable::after).limit(count).toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * *          | 01-01T02:30 01-02T02:30
          15 30 2 * * *       | 01-01T02:30:15 01-02T02:30:15
          */20 * * * * ?      | 01-01T00:00:20 01-01T00:00:40 01-01T00:01
          05,10-20/10 */6 * * * | 01-01T00:05 01-01T00:10 01-01T00:20 01-01T06:05
          0 9 * * mon-Fri     | 01-01T09:00 01-04T09:00
          0 0 9 ? * MON-FRI   | 01-01T09:00 01-04T09:00
          0 0 9 * * 1         | 01-04T09:00 01-11T09:00
          0 9 * * 0           | 01-03T09:00 01-10T09:00
          0 9 * * 7           | 01-03T09:00 01-10T09:00
          0 9 * * SUN-MON     | 01-03T09:00 01-04T09:00 01-10T09:00
          0 9 * * SAT-SUN     | 01-02T09:00 01-03T09:00 01-09T09:00
          0 9 * * 0-7         | 01-01T09:00 01-02T09:00 01-03T09:00 01-04T09:00
          0 0 9 ? * FRI#2     | 01-08T09:00 02-12T09:00
          0 9 * * SUNL        | 01-31T09:00 02-28T09:00 03-28T09:00
          0 9 31 * *          | 01-31T09:00 03-31T09:00
          0 9 L * *           | 01-31T09:00 02-28T09:00
          0 9 L-27 * *        | 01-04T09:00 02-01T09:00
          0 9 LW * *          | 01-29T09:00 02-26T09:00 03-31T09:00
          0 9 1 JUL,NOV-DEC * | 07-01T09:00 11-01T09:00 12-01T09:00
          @hourly             | 01-01T01:00 01-01T02:00
          @daily              | 01-02T00:00 01-03T00:00
          @weekly             | 01-03T00:00 01-10T00:00
          @monthly            | 02-01T00:00 03-01T00:00
          """)
  void unix_and_spring_expressions_are_read_as_they_are_there(String cron, String expected) {
    List<Instant> wanted =
        Stream.of(expected.split(" "))
            .map(time -> OffsetDateTime.parse("2027-" + time + "Z").toInstant())
            .toList();

    assertThat(times(new Timetable(cron, ZoneOffset.UTC), NEW_YEAR.plusMillis(500), wanted.size()))
        .isEqualTo(wanted);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                 | five fields
          0 0 12 * * ? 2030  | no field for the year
          @reboot            | @daily
          0 12 * * ? *       | Its month is '?'
          0 24 * * *         | 0 to 23
          */0 * * * *        | Its minute
          */60 * * * *       | every hour is
          0 9 * * MONDAY     | MON-FRI
          0 9 * * */2        | no step
          0 9 * * L          | FRIL
          0 9 1,L * *        | alone
          0 9 31W * *        | Its day of the month
          0 9 13 * FRI       | Make one of them *
          0 0 9 ? * 2-6      | Quartz
          0 9 * * SUN-SUN    | Write SUN or *
          0 22-2 * * *       | its hour runs backwards
          0 9 1 NOV-FEB *    | its month runs backwards
          0 9 * * FRI-MON    | its day of the week runs backwards
          0 9 30 2 *         | never comes
          """)
  void an_expression_that_is_wrong_or_has_two_readings_is_refused(String cron, String advice) {
    assertThatThrownBy(() -> new Timetable(cron, ZoneOffset.UTC).after(NEW_YEAR))
        .isInstanceOf(WritException.class)
        .hasMessageContaining(advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * *    | Europe/Berlin       | 03-27T02:30+01 03-28T03:00+02 03-29T02:30+02
          30 2 * * *    | Europe/Berlin       | 10-30T02:30+02 10-31T02:30+02 11-01T02:30+01
          0,30 2 * * *  | Europe/Berlin       | 03-27T02:30+01 03-28T03:00+02 03-29T02:00+02
          0,30 2 * * *  | Europe/Berlin       | 10-31T02:00+02 10-31T02:30+02 11-01T02:00+01
          0 2,3 * * *   | Europe/Berlin       | 03-27T03:00+01 03-28T03:00+02 03-29T02:00+02
          30 * * * *    | Europe/Berlin       | 03-28T01:30+01 03-28T03:30+02 03-28T04:30+02
          0 * * * *     | Europe/Berlin       | 10-31T01:00+02 10-31T02:00+02 10-31T02:00+01 10-31T03:00+01
          0 * 1 11 *    | Europe/Berlin       | 01-01T00:00+01 11-01T00:00+01 11-01T01:00+01
          @daily        | America/Havana      | 03-13T00:00-05 03-14T01:00-04 03-15T00:00-04
          15 2 * * *    | Australia/Lord_Howe | 10-02T02:15+10:30 10-03T02:30+11 10-04T02:15+11
          """)
  void a_change_of_the_clocks_loses_no_time_and_doubles_none(
      String cron, ZoneId zone, String expected) {
    List<Instant> wanted =
        Stream.of(expected.split(" "))
            .map(time -> OffsetDateTime.parse("2027-" + time).toInstant())
            .toList();

    assertThat(times(new Timetable(cron, zone), wanted.get(0), wanted.size() - 1))
        .isEqualTo(wanted.subList(1, wanted.size()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Europe/Berlin", "America/New_York", "Australia/Sydney"})
  void a_year_has_one_daily_time_on_each_date_and_one_hourly_time_in_each_hour(ZoneId zone) {
    assertThat(times(new Timetable("30 2 * * *", zone), NEW_YEAR, 365))
        .extracting(time -> time.atZone(zone).getDayOfYear())
        .doesNotHaveDuplicates()
        .hasSize(365);
    assertThat(times(new Timetable("@hourly", zone), NEW_YEAR, 8760))
        .isEqualTo(
            IntStream.rangeClosed(1, 8760)
                .mapToObj(hour -> NEW_YEAR.plus(Duration.ofHours(hour)))
                .toList());
  }

  @Test
  void a_time_of_day_is_not_due_again_for_somebody_who_asks_in_the_repeated_hour() {
    Timetable timetable = new Timetable("30 2 * * *", ZoneId.of("Europe/Berlin"));

    assertThat(timetable.after(Instant.parse("2027-10-31T01:10:00Z")))
        .isEqualTo("2027-11-01T01:30:00Z");
  }

  @Test
  void the_last_times_of_a_long_outage_are_found_without_visiting_the_others() {
    Timetable everySecond = new Timetable("* * * * * *", ZoneOffset.UTC);
    Instant now = NEW_YEAR.plus(Duration.ofDays(3650));

    assertThat(everySecond.firstOfLast(3, NEW_YEAR, now)).isEqualTo(now.minusSeconds(2));
    assertThat(everySecond.firstOfLast(3, now.minusSeconds(2), now)).isEqualTo(now.minusSeconds(1));
    assertThat(everySecond.firstOfLast(3, now, NEW_YEAR)).isEqualTo(now.plusSeconds(1));
  }

  @Test
  void an_endless_list_is_refused_and_overflows_no_stack() {
    assertThatThrownBy(() -> new Timetable("0,".repeat(20_000) + "0 * * * *", ZoneId.of("UTC")))
        .isInstanceOf(WritException.class)
        .hasMessageContaining("1000 characters");
  }
}
