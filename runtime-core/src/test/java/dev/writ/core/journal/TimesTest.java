package dev.writ.core.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TimesTest {
  @Test
  void a_time_is_written_and_read_as_the_jdk_does() {
    Stream<Instant> edges =
        Stream.of(Instant.EPOCH, Instant.MIN, Instant.MAX, Instant.ofEpochSecond(1, 1001));
    Stream<Instant> others =
        new Random(1).longs(20_000, -1L << 44, 1L << 48).mapToObj(Instant::ofEpochMilli);

    for (Instant time : Stream.concat(edges, others).toList()) {
      assertThat(Times.text(time)).isEqualTo(time.toString());
      assertThat(Times.parse(time.toString())).isEqualTo(time);
    }
  }
}
