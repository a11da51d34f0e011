package dev.writ.duckdb;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunSummary;
import dev.writ.spi.Entry;
import java.util.List;

/** One call of {@code append}, checked on its caller's thread. */
record Append(RunSummary run, List<Entry> entries) {
  Append {
    entries = List.copyOf(entries);
    if (entries.isEmpty()) {
      throw misuse(run, "needs at least one entry");
    }
    long expected = entries.get(0).sequence();
    for (Entry entry : entries) {
      if (entry.sequence() != expected++) {
        throw misuse(run, "needs entries with consecutive sequences");
      }
      // The driver would store half a surrogate pair as '?', and so break the hash chain.
      if (entry.body().codePoints().anyMatch(c -> c >= 0xD800 && c <= 0xDFFF)) {
        throw misuse(run, "needs well-formed Unicode in entry " + entry.sequence());
      }
    }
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
