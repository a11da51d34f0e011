package dev.writ.core.document;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.JsonString;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Durations as documents write them: {@code 500ms}, {@code 30s}, {@code 1h30m}, {@code 1d}. */
public final class Durations {
  private static final Duration MAX = Duration.ofDays(365);
  private static final List<Unit> UNITS =
      List.of(
          new Unit("d", 86_400_000),
          new Unit("h", 3_600_000),
          new Unit("m", 60_000),
          new Unit("s", 1000),
          new Unit("ms", 1));
  private static final Pattern FORM =
      Pattern.compile(
          UNITS.stream()
              .map(unit -> "(?:(\\d{1,11})" + unit.name() + ")?")
              .collect(Collectors.joining()));

  private record Unit(String name, long millis) {}

  private Durations() {}

  /**
   * Reads a duration from 1ms to 365d.
   *
   * @throws WritException {@code invalid_input} for any other text
   */
  public static Duration parse(String text) {
    Matcher parts = FORM.matcher(text);
    Duration total = Duration.ZERO;
    if (parts.matches()) {
      for (int i = 0; i < UNITS.size(); i++) {
        String count = parts.group(i + 1);
        if (count != null) {
          total = total.plusMillis(Long.parseLong(count) * UNITS.get(i).millis());
        }
      }
    }
    if (total.isZero() || total.compareTo(MAX) > 0) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Expected a duration from 1ms to 365d, such as 500ms, 30s or 1h30m, found '%s'."
              .formatted(Names.brief(text)));
    }
    return total;
  }

  /** The normal form, largest unit first. What {@link #parse} would refuse is in ISO 8601. */
  public static String format(Duration duration) {
    if (duration.compareTo(Duration.ofMillis(1)) < 0
        || duration.compareTo(MAX) > 0
        || !duration.equals(duration.truncatedTo(ChronoUnit.MILLIS))) {
      return duration.toString();
    }
    StringBuilder text = new StringBuilder();
    long rest = duration.toMillis();
    for (Unit unit : UNITS) {
      if (rest >= unit.millis()) {
        text.append(rest / unit.millis()).append(unit.name());
        rest %= unit.millis();
      }
    }
    return text.toString();
  }

  /** The duration that a field holds; empty, and reported, if it holds something else. */
  public static Optional<Duration> read(Field field) {
    return field.value() instanceof JsonString
        ? field.parse(Durations::parse)
        : field.expected("a duration with its unit, such as 500ms, 30s or 1h30m");
  }
}
