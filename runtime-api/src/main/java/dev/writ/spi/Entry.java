package dev.writ.spi;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One event as a journal keeps it. The body is the whole event with its hash, and opaque to the
 * store. The other fields repeat the little that may be searched in the clear, and say what the
 * event reserves and who is owed it. Immutable.
 */
public final class Entry {
  private final long sequence;
  private final Instant time;
  private final String type;
  private final String step;
  private final String body;
  private final List<Reservation> reservations;
  private final Set<String> owedTo;

  private Entry(
      long sequence,
      Instant time,
      String type,
      String step,
      String body,
      List<Reservation> reservations,
      Set<String> owedTo) {
    this.sequence = sequence;
    this.time = time.truncatedTo(ChronoUnit.MILLIS);
    this.type = type;
    this.step = step;
    this.body = body;
    this.reservations = reservations;
    this.owedTo = owedTo;
  }

  /** An entry. The time is kept to the millisecond. */
  public static Entry of(long sequence, Instant time, String type, String step, String body) {
    return new Entry(sequence, time, type, step, body, List.of(), Set.of());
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

  /** A copy with this body. */
  public Entry body(String text) {
    return new Entry(sequence, time, type, step, text, reservations, owedTo);
  }

  /** What the event takes from limits, or gives back, oldest first. */
  public List<Reservation> reservations() {
    return reservations;
  }

  /** A copy with these reservations. */
  public Entry reservations(List<Reservation> all) {
    return all.isEmpty() && reservations.isEmpty()
        ? this
        : new Entry(
            sequence,
            time,
            type,
            step,
            body,
            all.stream().sorted(Reservation.ORDER).toList(),
            owedTo);
  }

  /** The subscribers to whom the event has yet to be delivered. */
  public Set<String> owedTo() {
    return owedTo;
  }

  /** A copy that is owed to these subscribers. */
  public Entry owedTo(Set<String> subscribers) {
    return new Entry(sequence, time, type, step, body, reservations, Set.copyOf(subscribers));
  }

  private List<Object> fields() {
    return List.of(sequence, time, type, step, body, reservations, owedTo);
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
