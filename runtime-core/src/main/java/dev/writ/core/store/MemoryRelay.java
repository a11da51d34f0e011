package dev.writ.core.store;

import static java.util.Objects.requireNonNull;

import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Streamed text on the heap. Past a fixed size, the oldest goes before its time. */
public final class MemoryRelay implements Relay {
  private static final long MAX_CHARACTERS = 16 << 20;

  /** What a piece's objects take besides its body. */
  private static final int OVERHEAD = 128;

  private final Deque<Kept> byAge = new ArrayDeque<>();
  private final Map<Position, Deque<Piece>> byIntent = new HashMap<>();
  private long characters;

  private record Kept(Piece piece, long addedNanos) {}

  @Override
  public synchronized void add(List<Piece> pieces) {
    for (Piece piece : pieces) {
      byAge.add(new Kept(piece, System.nanoTime()));
      byIntent.computeIfAbsent(piece.intent(), unused -> new ArrayDeque<>()).add(piece);
      characters += piece.body().length() + OVERHEAD;
    }
    while (characters > MAX_CHARACTERS) {
      forget(byAge.remove().piece());
    }
  }

  @Override
  public synchronized List<Piece> read(Map<Position, Long> offsets) {
    return offsets.entrySet().stream()
        .flatMap(
            from ->
                Stream.ofNullable(byIntent.get(from.getKey()))
                    .flatMap(Deque::stream)
                    .filter(piece -> piece.offset() >= from.getValue()))
        .sorted(Comparator.comparingLong(Piece::offset))
        .toList();
  }

  @Override
  public synchronized void expire(Duration age) {
    while (!byAge.isEmpty() && System.nanoTime() - byAge.element().addedNanos() >= age.toNanos()) {
      forget(byAge.remove().piece());
    }
  }

  synchronized void purge(Tenant tenant, RunId run) {
    Predicate<Kept> isOfRun =
        kept ->
            kept.piece().intent().tenant().equals(tenant)
                && kept.piece().intent().run().equals(run);
    byAge.stream().filter(isOfRun).map(Kept::piece).forEach(this::forget);
    byAge.removeIf(isOfRun);
  }

  /** Drops the oldest piece of its intent. */
  private void forget(Piece piece) {
    Deque<Piece> ofIntent = requireNonNull(byIntent.get(piece.intent()));
    ofIntent.remove();
    if (ofIntent.isEmpty()) {
      byIntent.remove(piece.intent());
    }
    characters -= piece.body().length() + OVERHEAD;
  }
}
