package dev.writ.core.store;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A journal on the heap. */
final class MemoryJournal implements Journal {
  private static final Comparator<RunSummary> ORDER =
      Comparator.comparing(RunSummary::started)
          .reversed()
          .thenComparing(run -> run.tenant().name())
          .thenComparing(run -> run.id().value());

  private final Map<Key, List<Entry>> histories = new HashMap<>();
  private final Map<Key, RunSummary> summaries = new HashMap<>();

  private record Key(Tenant tenant, RunId run) {}

  @Override
  public synchronized void append(RunSummary run, List<Entry> entries) {
    if (entries.isEmpty()
        || IntStream.range(0, entries.size())
            .anyMatch(i -> entries.get(i).sequence() != entries.get(0).sequence() + i)) {
      throw new WritException(
          ErrorCode.INVALID_USE, "An append needs one or more entries with consecutive sequences.");
    }
    Key key = new Key(run.tenant(), run.id());
    int stored = histories.getOrDefault(key, List.of()).size();
    if (entries.get(0).sequence() != stored + 1L) {
      throw new WritException(
          ErrorCode.STORE_CONFLICT,
          "Run %s has %s entries, so entry %s cannot be next."
              .formatted(run.id(), stored, entries.get(0).sequence()));
    }
    histories.computeIfAbsent(key, unused -> new ArrayList<>()).addAll(entries);
    summaries.put(key, run);
  }

  @Override
  public synchronized List<Entry> read(Tenant tenant, RunId run) {
    return List.copyOf(histories.getOrDefault(new Key(tenant, run), List.of()));
  }

  @Override
  public synchronized List<RunSummary> find(RunQuery query) {
    return summaries.values().stream()
        .filter(run -> query.tenant().map(run.tenant()::equals).orElse(true))
        .filter(run -> query.statuses().contains(run.status()))
        .filter(run -> query.after().map(last -> ORDER.compare(run, last) > 0).orElse(true))
        .sorted(ORDER)
        .limit(query.limit())
        .toList();
  }
}
