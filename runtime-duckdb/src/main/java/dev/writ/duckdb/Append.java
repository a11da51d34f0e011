package dev.writ.duckdb;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.Meter;
import java.time.Instant;
import java.util.List;

/**
 * Entries that follow on in one run, and the run as it stands after them.
 *
 * @param bounds what must hold for it to be admitted. The commit log does not keep them.
 */
record Append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");

  Append(RunSummary run, List<Entry> entries) {
    this(run, entries, List.of());
  }

  /** Refuses whatever DuckDB would, since it only sees an append after that is acknowledged. */
  static Append checked(RunSummary run, List<Entry> given) {
    List<Entry> entries = List.copyOf(given);
    if (entries.isEmpty()) {
      throw misuse(run, "needs at least one entry");
    }
    checkTime(run, run.started());
    checkTime(run, run.updated());
    long expected = entries.get(0).sequence();
    for (Entry entry : entries) {
      checkTime(run, entry.time());
      entry.reservations().forEach(taken -> checkTime(run, taken.time()));
      if (entry.sequence() != expected++) {
        throw misuse(run, "needs entries with consecutive sequences");
      } else if (hasHalfAPair(entry.body()) || hasHalfAPair(run.flow())) {
        throw misuse(run, "needs well-formed Unicode in entry " + entry.sequence());
      }
    }
    return new Append(run, entries);
  }

  Append within(List<Meter.Bound> given) {
    for (Meter.Bound bound : given) {
      if (bound.after() != null) {
        checkTime(run, bound.after());
      }
    }
    return new Append(run, entries, List.copyOf(given));
  }

  private static void checkTime(RunSummary run, Instant time) {
    if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
      throw misuse(run, "needs times in the years 1 to 9999, not " + time);
    }
  }

  /** UTF-8 would turn half a surrogate pair into '?', and so break the hash chain. */
  private static boolean hasHalfAPair(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        return true;
      }
    }
    return false;
  }

  private static WritException misuse(RunSummary run, String need) {
    return new WritException(
        ErrorCode.INVALID_USE, "An append to run %s %s.".formatted(run.id(), need));
  }

  String key() {
    return Tables.key(run.tenant(), run.id());
  }

  long first() {
    return entries.get(0).sequence();
  }

  long last() {
    return entries.get(entries.size() - 1).sequence();
  }
}
