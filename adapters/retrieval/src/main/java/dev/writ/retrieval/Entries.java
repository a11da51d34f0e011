package dev.writ.retrieval;

import dev.writ.knowledge.MemoryEntry;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * A namespace's log, with where each live entry lies in it and which writes it has seen. Not
 * thread-safe.
 */
final class Entries implements Closeable {
  static final String FILE = "entries.log";

  /**
   * How long a compaction keeps a write's id. A run that repeats the write any later applies it
   * again.
   */
  private static final Duration RECEIPTS = Duration.ofDays(90);

  /**
   * Opening holds a write's records until their commit, so a compaction commits often. No write has
   * this id.
   */
  private static final Change.Commit BOUNDARY = new Change.Commit("", 0);

  private static final int BOUNDARY_EVERY = 1000;

  private final Path path;
  private final Cover cover;
  private final Map<String, Live> live = new LinkedHashMap<>();
  private final NavigableSet<Live> expiring =
      new TreeSet<>(Comparator.comparingLong(Live::expires).thenComparing(Live::key));
  private final Map<String, Long> receipts = new LinkedHashMap<>();
  private final Log log;
  private long sequence;
  private long deadBytes;

  private record Live(String key, Log.Place place, long expires) {}

  /** Reads the whole log, and shows each committed change. */
  Entries(Path folder, Cover cover, Log.Visitor visitor) throws IOException {
    this.cover = cover;
    path = folder.resolve(FILE);
    if (!Files.exists(path)) {
      Disk.createFolder(folder);
      try (Log empty = Log.draft(path, cover)) {
        empty.publish(path);
      }
    }
    log =
        Log.open(
            path,
            cover,
            (change, place) -> {
              apply(change, place);
              visitor.visit(change, place);
            });
  }

  private void apply(Change change, Log.Place place) {
    if (change instanceof Change.Put put) {
      Live entry =
          new Live(
              put.entry().key(),
              place,
              put.entry().expires().map(Instant::toEpochMilli).orElse(Long.MAX_VALUE));
      drop(entry.key());
      live.put(entry.key(), entry);
      if (entry.expires() != Long.MAX_VALUE) {
        expiring.add(entry);
      }
      sequence = Math.max(sequence, put.sequence());
    } else if (change instanceof Change.Delete delete) {
      drop(delete.key());
      deadBytes += place.bytes();
    } else if (change instanceof Change.Commit commit && !commit.equals(BOUNDARY)) {
      receipts.put(commit.writeId(), commit.millis());
    }
  }

  private void drop(String key) {
    Live dropped = live.remove(key);
    if (dropped != null) {
      expiring.remove(dropped);
      deadBytes += dropped.place().bytes();
    }
  }

  /** Makes a write durable and returns its changes; none if it was made before. */
  List<Change> write(String writeId, List<MemoryEntry> puts, List<String> deletes, Instant now)
      throws IOException {
    if (receipts.containsKey(writeId)) {
      return List.of();
    }
    List<Change> changes = new ArrayList<>();
    puts.forEach(
        entry -> changes.add(new Change.Put(sequence + changes.size() + 1, entry.written(now))));
    deletes.stream().filter(live::containsKey).forEach(key -> changes.add(new Change.Delete(key)));
    changes.add(new Change.Commit(writeId, now.toEpochMilli()));
    for (Change change : changes) {
      apply(change, log.append(change));
    }
    log.sync();
    return changes;
  }

  /**
   * Forgets the entries whose time has run out, and returns their keys. Their bytes stay until a
   * compaction.
   */
  List<String> expire(Instant now) {
    List<String> keys = new ArrayList<>();
    while (!expiring.isEmpty() && expiring.first().expires() <= now.toEpochMilli()) {
      String key = expiring.first().key();
      keys.add(key);
      drop(key);
    }
    return keys;
  }

  Optional<Change.Put> find(String key) throws IOException {
    Live entry = live.get(key);
    return entry == null ? Optional.empty() : Optional.of((Change.Put) log.read(entry.place()));
  }

  /** The live keys that were put at or after that offset, the oldest first. */
  List<String> keysFrom(long offset) {
    return live.values().stream()
        .filter(entry -> entry.place().offset() >= offset)
        .map(Live::key)
        .toList();
  }

  int size() {
    return live.size();
  }

  long deadBytes() {
    return deadBytes;
  }

  Log log() {
    return log;
  }

  /**
   * Replaces the log by one of only the live entries and recent receipts. This object is then
   * closed.
   */
  void compact(Instant now) throws IOException {
    try (Log draft = Log.draft(path, cover)) {
      int copied = 0;
      for (Live entry : live.values()) {
        draft.append(log.read(entry.place()));
        if (++copied % BOUNDARY_EVERY == 0) {
          draft.append(BOUNDARY);
        }
      }
      draft.append(BOUNDARY);
      for (Map.Entry<String, Long> receipt : receipts.entrySet()) {
        if (receipt.getValue() >= now.minus(RECEIPTS).toEpochMilli()) {
          draft.append(new Change.Commit(receipt.getKey(), receipt.getValue()));
        }
      }
      close();
      draft.publish(path);
    }
  }

  @Override
  public void close() throws IOException {
    log.close();
  }
}
