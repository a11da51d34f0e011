package dev.writ.core.store;

import static dev.writ.core.document.Errors.misuse;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.RunQuery;
import dev.writ.run.RunSummary;
import dev.writ.run.Tenant;
import dev.writ.spi.Entry;
import dev.writ.spi.Journal;
import dev.writ.spi.Keyring;
import dev.writ.spi.Meter;
import dev.writ.spi.Owed;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import dev.writ.spi.StoreStatus;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A journal on the heap. */
final class MemoryJournal implements Journal {
  private final Map<Key, List<Entry>> histories = new HashMap<>();
  private final Map<Key, RunSummary> summaries = new HashMap<>();

  private final Set<Key> purged = new HashSet<>();
  private final MemoryMeters meters = new MemoryMeters();
  private final MemoryRelay text = new MemoryRelay();

  /** The runs that may owe something, so that a poll need not look at the others. */
  private final Set<Key> owing = new HashSet<>();

  private Optional<Keyring> keyring = Optional.empty();

  private StoreStatus status = StoreStatus.ORIGINAL;

  private record Key(Tenant tenant, RunId run) {}

  @Override
  public void append(RunSummary run, List<Entry> entries) {
    append(run, entries, List.of());
  }

  @Override
  public synchronized void append(RunSummary run, List<Entry> entries, List<Meter.Bound> bounds) {
    if (entries.isEmpty()
        || IntStream.range(0, entries.size())
            .anyMatch(i -> entries.get(i).sequence() != entries.get(0).sequence() + i)) {
      throw misuse("An append needs one or more entries with consecutive sequences.");
    }
    Key key = new Key(run.tenant(), run.id());
    int stored = histories.getOrDefault(key, List.of()).size();
    status.admit();
    keyring.ifPresent(keys -> keys.admit(entries));
    if (entries.get(0).sequence() != stored + 1L || purged.contains(key)) {
      throw new WritException(
          ErrorCode.STORE_CONFLICT,
          "Run %s has %s entries, so entry %s cannot be next."
              .formatted(run.id(), stored, entries.get(0).sequence()));
    }
    meters.add(run.tenant(), entries);
    for (Meter.Bound bound : bounds) {
      if (!meters.holds(bound)) {
        meters.remove(run.tenant(), entries);
        throw new WritException(
            ErrorCode.STORE_CONFLICT,
            "Limit " + bound.meter().limit() + " has too little left. Read it again.");
      }
    }
    meters.keep(run.tenant(), entries);
    histories.computeIfAbsent(key, unused -> new ArrayList<>()).addAll(entries);
    summaries.put(key, run);
    noteDebts(key, entries);
  }

  @Override
  public synchronized Meter.Reading measure(Meter meter, Instant after) {
    return meters.measure(meter, after);
  }

  @Override
  public synchronized Optional<Instant> reaches(Meter meter, Instant after, BigDecimal amount) {
    return meters.reaches(meter, after, amount);
  }

  @Override
  public List<Entry> read(Tenant tenant, RunId run) {
    return readAfter(tenant, run, 0);
  }

  @Override
  public synchronized List<Entry> readAfter(Tenant tenant, RunId run, long sequence) {
    List<Entry> all = histories.getOrDefault(new Key(tenant, run), List.of());
    return List.copyOf(all.subList((int) Math.max(0, Math.min(sequence, all.size())), all.size()));
  }

  @Override
  public Optional<Relay> relay() {
    return Optional.of(new GuardedRelay());
  }

  @Override
  public synchronized List<RunSummary> find(RunQuery query) {
    return matching(query).sorted(query.order()).limit(query.limit()).toList();
  }

  @Override
  public synchronized long count(RunQuery query) {
    return matching(query).count();
  }

  private Stream<RunSummary> matching(RunQuery query) {
    Comparator<RunSummary> order = query.order();
    return summaries.values().stream()
        .filter(run -> query.matches(run) && !purged.contains(new Key(run.tenant(), run.id())))
        .filter(run -> query.after().map(last -> order.compare(run, last) > 0).orElse(true));
  }

  @Override
  public boolean keepsIndex() {
    return true;
  }

  @Override
  public synchronized void reindex(Map<RunSummary, Long> runs) {
    runs.forEach(
        (run, entries) -> {
          Key key = new Key(run.tenant(), run.id());
          if (histories.getOrDefault(key, List.of()).size() == entries && !purged.contains(key)) {
            summaries.computeIfPresent(
                key,
                (unused, stored) -> run.index().map(stored::index).orElse(withoutIndex(stored)));
          }
        });
  }

  private void noteDebts(Key key, List<Entry> entries) {
    if (entries.stream().anyMatch(entry -> !entry.owedTo().isEmpty())) {
      owing.add(key);
    }
  }

  @Override
  public synchronized List<Owed> owed(String subscriber) {
    List<Owed> all = new ArrayList<>();
    for (Key key : owing) {
      List<Entry> owed =
          histories.getOrDefault(key, List.of()).stream()
              .filter(entry -> entry.owedTo().contains(subscriber))
              .toList();
      if (!owed.isEmpty()) {
        all.add(new Owed(key.tenant(), key.run(), owed.size(), owed.get(0).time()));
      }
    }
    return all.stream().sorted(Comparator.comparing(Owed::since)).toList();
  }

  @Override
  public synchronized void acknowledge(String subscriber, List<Position> positions) {
    status.admit();
    for (Position last : positions) {
      Key key = new Key(last.tenant(), last.run());
      List<Entry> entries = histories.getOrDefault(key, List.of());
      for (int i = 0; i < Math.min(entries.size(), last.sequence()); i++) {
        Set<String> left = new HashSet<>(entries.get(i).owedTo());
        if (left.remove(subscriber)) {
          entries.set(i, entries.get(i).owedTo(left));
        }
      }
      owing.remove(key);
      noteDebts(key, entries);
    }
  }

  private static RunSummary withoutIndex(RunSummary run) {
    return RunSummary.of(
        run.tenant(), run.id(), run.flow(), run.status(), run.started(), run.updated());
  }

  @Override
  public void scan(BiConsumer<RunSummary, Supplier<List<Entry>>> visitor) {
    Map<RunSummary, List<Entry>> moment = new TreeMap<>(RunQuery.all().order());
    synchronized (this) {
      summaries.values().forEach(run -> moment.put(run, read(run.tenant(), run.id())));
    }
    moment.forEach((run, entries) -> visitor.accept(run, () -> entries));
  }

  @Override
  public synchronized void rewrite(Tenant tenant, RunId run, List<Entry> entries) {
    replace(new Key(tenant, run), entries.size(), entries);
  }

  @Override
  public synchronized void purge(Tenant tenant, RunId run, long entries, Entry tombstone) {
    Key key = new Key(tenant, run);
    replace(key, entries, List.of(tombstone));
    purged.add(key);
    text.purge(tenant, run);
    summaries.computeIfPresent(key, (unused, stored) -> withoutIndex(stored));
  }

  private void replace(Key key, long expected, List<Entry> entries) {
    status.admit();
    keyring.ifPresent(keys -> keys.admit(entries));
    List<Entry> stored = histories.get(key);
    if (stored == null || stored.size() != expected) {
      throw new WritException(
          ErrorCode.STORE_CONFLICT,
          "Run %s does not have %s entries.".formatted(key.run(), expected));
    }
    meters.remove(key.tenant(), stored);
    meters.add(key.tenant(), entries);
    meters.keep(key.tenant(), entries);
    histories.put(key, new ArrayList<>(entries));
    noteDebts(key, entries);
  }

  @Override
  public synchronized Optional<Keyring> keyring() {
    return keyring;
  }

  @Override
  public synchronized void setKeyring(Optional<Keyring> expected, Keyring next) {
    status.admit();
    if (!keyring.equals(expected)) {
      throw new WritException(ErrorCode.STORE_CONFLICT, "The store's keys have just been changed.");
    }
    keyring = Optional.of(next);
    text.expire(Duration.ZERO);
  }

  @Override
  public synchronized StoreStatus storeStatus() {
    return status;
  }

  @Override
  public synchronized void setStoreStatus(StoreStatus expected, StoreStatus next) {
    if (!status.equals(expected)) {
      throw new WritException(
          ErrorCode.STORE_CONFLICT, "The store has just been marked or moved. Try again.");
    }
    status = next;
  }

  @Override
  public void compact() {}

  /** Lets in only the text that a purge and the keyring allow. */
  private final class GuardedRelay implements Relay {
    @Override
    public void add(List<Piece> pieces) {
      synchronized (MemoryJournal.this) {
        text.add(
            pieces.stream()
                .filter(
                    piece ->
                        !purged.contains(new Key(piece.intent().tenant(), piece.intent().run())))
                .filter(piece -> piece.body().startsWith(keyring.map(Keyring::mark).orElse("")))
                .toList());
      }
    }

    @Override
    public List<Piece> read(Map<Position, Long> offsets) {
      return text.read(offsets);
    }

    @Override
    public void expire(Duration age) {
      text.expire(age);
    }
  }
}
