package dev.writ.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventStreamTest {
  private static EventStream stream(String text, int maxEventBytes, long maxBytes) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return EventStream.of(new ByteArrayInputStream(bytes), maxEventBytes, maxBytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r", "\r\n"})
  void data_is_joined_and_the_rest_skipped_whatever_ends_a_line(String end) throws IOException {
    String text = "\uFEFFdata: a: é\ndata:b\n\n: ping\n\nevent: x\ndata\n\ndata: last";
    EventStream events = stream(text.replace("\n", end), 100, 1000);

    assertThat(events.next()).contains("a: é\nb");
    assertThat(events.next()).contains("last");
    assertThat(events.next()).isEmpty();
  }

  @Test
  void only_an_event_that_arrived_whole_moves_the_point_to_resume_from() throws IOException {
    EventStream events = stream("id: 1\nretry: 250\ndata:\n\nretry: x\nid: 2\ndata: {", 100, 1000);

    assertThat(events.next()).contains("{");
    assertThat(events.lastEventId()).contains("1");
    assertThat(events.retry()).contains(Duration.ofMillis(250));
  }

  @Test
  void lines_events_and_the_whole_stream_are_bounded() {
    assertThatThrownBy(stream("x".repeat(21), 20, 1000)::next)
        .hasMessage("An event is over 20 bytes.");
    assertThatThrownBy(stream("data: 123456\n".repeat(3), 20, 1000)::next)
        .hasMessage("An event is over 20 bytes.");
    assertThatThrownBy(stream(":\n\n".repeat(40), 20, 100)::next)
        .isInstanceOf(EventStream.TooLargeException.class)
        .hasMessage("A stream is over 100 bytes.");
  }

  @Test
  void an_event_that_is_not_utf_8_is_refused_and_not_garbled() {
    byte[] bytes = "data: René\n\n".getBytes(StandardCharsets.ISO_8859_1);

    assertThatThrownBy(EventStream.of(new ByteArrayInputStream(bytes), 100, 100)::next)
        .isInstanceOf(IOException.class)
        .hasMessageContaining("UTF-8");
  }
}
