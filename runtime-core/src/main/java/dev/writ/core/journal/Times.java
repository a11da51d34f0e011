package dev.writ.core.journal;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * The text of an event's time. It is what {@link Instant} writes and reads, without the general
 * formatter, which would cost a tenth of a replay.
 */
final class Times {
  private static final String FORM = "0000-00-00T00:00:00.000Z";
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
    LocalDateTime at = LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC);
    char[] text = FORM.toCharArray();
    put(text, 4, at.getYear());
    put(text, 7, at.getMonthValue());
    put(text, 10, at.getDayOfMonth());
    put(text, 13, at.getHour());
    put(text, 16, at.getMinute());
    put(text, 19, at.getSecond());
    put(text, 23, time.getNano() / 1_000_000);
    return new String(text);
  }

  private static void put(char[] text, int end, int number) {
    for (int at = end - 1, left = number; left > 0; at--, left /= 10) {
      text[at] = (char) ('0' + left % 10);
    }
  }

  static Instant parse(String text) {
    if (!hasTheForm(text)) {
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

  private static boolean hasTheForm(String text) {
    boolean same = text.length() == FORM.length();
    for (int i = 0; same && i < FORM.length(); i++) {
      char c = text.charAt(i);
      same = (c >= '0' && c <= '9' ? '0' : c) == FORM.charAt(i);
    }
    return same;
  }
}
