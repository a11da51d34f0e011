package dev.writ.duckdb;

import dev.writ.spi.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Consecutive records of the commit log, merged into one append for each run. Not thread-safe. */
final class Batch {
  private final Map<String, Append> runs = new LinkedHashMap<>();
  private final Map<String, String> sums = new HashMap<>();
  private long number;
  private long bytes;

  void add(long record, List<Append> appends, long size) {
    for (Append append : appends) {
      Append before = runs.get(append.key());
      List<Entry> entries = before == null ? new ArrayList<>() : before.entries();
      entries.addAll(append.entries());
      runs.put(append.key(), append.withEntries(entries));
    }
    number = record;
    bytes += size;
  }

  /** The run's entries, in a list that grows with the batch. */
  List<Entry> entriesOf(String key) {
    Append append = runs.get(key);
    return append == null ? List.of() : append.entries();
  }

  /** The rows of meters as its appends leave them, in a map that takes further ones. */
  Map<String, String> sums() {
    return sums;
  }

  List<Append> appends() {
    return List.copyOf(runs.values());
  }

  boolean isEmpty() {
    return runs.isEmpty();
  }

  /** The number of its last record. */
  long number() {
    return number;
  }

  long bytes() {
    return bytes;
  }
}
