package dev.writ.spi;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One event as a journal keeps it. The body is the whole event with its hash, and opaque to the
 * store. The other fields repeat the little that may be searched in the clear. Immutable.
 */
public final class Entry {
  private final long sequence;
  private final Instant time;
  private final String type;
  private final String step;
  private final String body;

  private Entry(long sequence, Instant time, String type, String step, String body) {
    this.sequence = sequence;
    this.time = time.truncatedTo(ChronoUnit.MILLIS);
    this.type = type;
    this.step = step;
    this.body = body;
  }

  /** An entry. The time is kept to the millisecond. */
  public static Entry of(long sequence, Instant time, String type, String step, String body) {
    return new Entry(sequence, time, type, step, body);
  }

  /** Its place in the run, counted from 1. */
  public long sequence() {
    return sequence;
  }

  /** When it was recorded. */
  public Instant time() {
    return time;
  }

  /** The event's type. */
  public String type() {
    return type;
  }

  /** The step that it concerns, or the empty string. */
  public String step() {
    return step;
  }

  /** Well-formed Unicode text with no control characters, to be returned exactly as given. */
  public String body() {
    return body;
  }

  private List<Object> fields() {
    return List.of(sequence, time, type, step, body);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Entry that && fields().equals(that.fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  @Override
  public String toString() {
    return sequence + " " + type;
  }
}
