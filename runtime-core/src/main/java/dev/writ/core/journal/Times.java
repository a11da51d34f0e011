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
    if (second < 0
        || second >= YEAR_10000
        || time.getNano() == 0
        || time.getNano() % 1_000_000 != 0) {
      return time.toString();
    }
    LocalDateTime local = LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC);
    char[] text = "0000-00-00T00:00:00.000Z".toCharArray();
    put(text, 4, local.getYear());
    put(text, 7, local.getMonthValue());
    put(text, 10, local.getDayOfMonth());
    put(text, 13, local.getHour());
    put(text, 16, local.getMinute());
    put(text, 19, local.getSecond());
    put(text, 23, time.getNano() / 1_000_000);
    return new String(text);
  }

  /** Writes a number's digits so that they end before that index. */
  private static void put(char[] text, int end, int number) {
    for (int at = end, rest = number; rest > 0; rest /= 10) {
      text[--at] = (char) ('0' + rest % 10);
    }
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
