package dev.writ.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryAfterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "retry-after-ms|250|PT0.25S",
        "retry-after|2|PT2S",
        "retry-after|1.5|PT1.5S",
        "retry-after|Tue, 01 Jan 2030 00:00:30 GMT|PT30S",
        "retry-after|Mon, 31 Dec 2029 00:00:00 GMT|PT0S",
        "retry-after|-1|PT0S",
        "retry-after|soon|PT0S"
      })
  void a_delay_is_read_in_each_of_its_forms(String name, String value, Duration expected) {
    assertThat(
            RetryAfter.read(
                header -> Optional.of(value).filter(any -> header.equals(name)),
                Instant.parse("2030-01-01T00:00:00Z")))
        .isEqualTo(expected);
  }
}
