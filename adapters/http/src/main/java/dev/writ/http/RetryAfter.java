package dev.writ.http;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.function.Function;

/** Reads how long a server asks to wait: in milliseconds, in seconds or until a date. */
final class RetryAfter {
  private RetryAfter() {}

  static Duration read(Function<String, Optional<String>> header, Instant now) {
    return header
        .apply("retry-after-ms")
        .flatMap(millis -> decimal(millis, 1))
        .or(() -> header.apply("retry-after").flatMap(seconds -> decimal(seconds, 1000)))
        .or(() -> header.apply("retry-after").flatMap(date -> until(date, now)))
        .orElse(Duration.ZERO);
  }

  private static Optional<Duration> decimal(String text, int millisEach) {
    return Optional.of(text.strip())
        .filter(number -> number.matches("\\d+(\\.\\d+)?"))
        .map(number -> Duration.ofMillis(Math.round(Double.parseDouble(number) * millisEach)));
  }

  private static Optional<Duration> until(String date, Instant now) {
    try {
      Instant then = DateTimeFormatter.RFC_1123_DATE_TIME.parse(date.strip(), Instant::from);
      return Optional.of(then.isAfter(now) ? Duration.between(now, then) : Duration.ZERO);
    } catch (DateTimeParseException notADate) {
      return Optional.empty();
    }
  }
}
