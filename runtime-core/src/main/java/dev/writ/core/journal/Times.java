package dev.writ.core.journal;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Pattern;

/**
 * The text of an event's time. It is what {@link Instant} writes and reads, without the general
 * formatter, which would cost a tenth of a replay.
 */
final class Times {
  private static final Pattern FORM =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z");
  private static final long YEAR_10000 = 253_402_300_800L;

  private Times() {}

  static String text(Instant time) {
    long second = time.getEpochSecond();
    // A local time's text may leave out the seconds if it has no fraction of one.
    return second < 0 || second >= YEAR_10000 || time.getNano() == 0
        ? time.toString()
        : LocalDateTime.ofEpochSecond(second, time.getNano(), ZoneOffset.UTC) + "Z";
  }

  static Instant parse(String text) {
    if (!FORM.matcher(text).matches()) {
      return Instant.parse(text);
    }
    return LocalDateTime.of(
            Integer.parseInt(text, 0, 4, 10),
            Integer.parseInt(text, 5, 7, 10),
            Integer.parseInt(text, 8, 10, 10),
            Integer.parseInt(text, 11, 13, 10),
            Integer.parseInt(text, 14, 16, 10),
            Integer.parseInt(text, 17, 19, 10),
            Integer.parseInt(text, 20, 23, 10) * 1_000_000)
        .toInstant(ZoneOffset.UTC);
  }
}
