package dev.writ.core.document;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "500ms,PT0.5S,500ms",
    "90m,PT1H30M,1h30m",
    "24h,P1D,1d",
    "1m1ms,PT60.001S,1m1ms",
    "365d,P365D,365d"
  })
  void a_duration_has_one_normal_form(String text, Duration value, String normal) {
    assertThat(Durations.parse(text)).isEqualTo(value);
    assertThat(Durations.format(value)).isEqualTo(normal);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "0s",
        "-1s",
        "30",
        "1.5h",
        "1m1h",
        "366d",
        "99999999999d",
        "9999999999999999999999s"
      })
  void anything_else_is_refused(String text) {
    assertThatThrownBy(() -> Durations.parse(text)).hasMessageContaining("from 1ms to 365d");
  }

  @Test
  void a_fraction_of_a_millisecond_is_not_rounded_away() {
    assertThat(Durations.format(Duration.ofNanos(1_500_000))).isEqualTo("PT0.0015S");
  }
}
