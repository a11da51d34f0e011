package dev.writ.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import dev.writ.spi.IndexRow;
import dev.writ.spi.Meter;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Entries that follow on in one run, and the run as it stands after them.
 *
 * @param key of the run in the tables
 * @param index the columns of the run's index, which both the log and the tables need
 * @param bounds what must hold for it to be admitted. The commit log does not keep them.
 */
record Append(
    RunSummary run,
    String key,
    @Nullable IndexRow index,
    List<Entry> entries,
    List<Meter.Bound> bounds) {
  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");

  Append(RunSummary run, List<Entry> entries) {
    this(
        run,
        Tables.key(run.tenant(), run.id()),
        run.index().map(IndexRow::of).orElse(null),
        entries,
        List.of());
  }

  /** Refuses whatever DuckDB would, since it only sees an append after that is acknowledged. */
  static Append checked(RunSummary run, List<Entry> given) {
    List<Entry> entries = List.copyOf(given);
    if (entries.isEmpty()) {
      throw misuse(run, "needs at least one entry");
    }
    checkTime(run, run.started());
    checkTime(run, run.updated());
    if (hasHalfAPair(run.flow())) {
      throw misuse(run, "needs well-formed Unicode in the name of its flow");
    }
    long expected = entries.get(0).sequence();
    for (Entry entry : entries) {
      checkTime(run, entry.time());
      entry.reservations().forEach(taken -> checkTime(run, taken.time()));
      if (entry.sequence() != expected++) {
        throw misuse(run, "needs entries with consecutive sequences");
      } else if (hasHalfAPair(entry.body())) {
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
    return new Append(run, key, index, entries, List.copyOf(given));
  }

  /** The same run with other entries, and no bounds. */
  Append withEntries(List<Entry> all) {
    return new Append(run, key, index, all, List.of());
  }

  private static void checkTime(RunSummary run, Instant time) {
    if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
      throw misuse(run, "needs times in the years 1 to 9999, not " + time);
    }
  }

  /** UTF-8 would turn half a surrogate pair into '?', and so break the hash chain. */
  private static boolean hasHalfAPair(String text) {
    // The JDK does this many characters at a time, which a loop over them would not.
    return !text.equals(new String(text.getBytes(UTF_8), UTF_8));
  }

  private static WritException misuse(RunSummary run, String need) {
    return new WritException(
        ErrorCode.INVALID_USE, "An append to run %s %s.".formatted(run.id(), need));
  }

  long first() {
    return entries.get(0).sequence();
  }

  long last() {
    return entries.get(entries.size() - 1).sequence();
  }
}
