package dev.writ.duckdb;

import dev.writ.error.WritException;
import dev.writ.spi.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is acknowledged and not yet in DuckDB: a batch that is filling, and one that is sealed for
 * the drain. Reads find it here. It is bounded, so a slow drain holds appends back. Thread-safe.
 */
final class Backlog {
  /** A drain begins at this size, or when an append has waited for {@link #MAX_DELAY}. */
  private static final long BATCH_BYTES = 8 << 20;

  private static final Duration MAX_DELAY = Duration.ofSeconds(1);

  /** No append begins while this much is held, so one append is the most that it is passed by. */
  static final long MAX_BYTES = 32 << 20;

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition due = lock.newCondition();
  private final Condition room = lock.newCondition();
  private Batch filling = new Batch();
  private Batch sealed = new Batch();
  private long held;
  private @Nullable WritException stuck;
  private boolean closed;

  /** Waits for room, and takes it. Where the drain is failing, none may come, so this fails too. */
  void reserve(long bytes) {
    change(
        () -> {
          while (held >= MAX_BYTES) {
            if (stuck != null) {
              throw Errors.again(stuck);
            }
            room.awaitUninterruptibly();
          }
          held += bytes;
        });
  }

  /** Gives back the room of an append that was not written. */
  void release(long bytes) {
    change(
        () -> {
          held -= bytes;
          room.signalAll();
        });
  }

  void add(long record, List<Append> appends, Map<String, String> sums, long bytes) {
    change(
        () -> {
          if (filling.isEmpty() || filling.bytes() + bytes >= BATCH_BYTES) {
            due.signal();
          }
          filling.add(record, appends, bytes);
          filling.sums().putAll(sums);
        });
  }

  /** The run's last entries. DuckDB has all of those before them, and may have these by now. */
  List<Entry> entriesOf(String key) {
    return look(
        () -> {
          List<Entry> entries = new ArrayList<>(sealed.entriesOf(key));
          entries.addAll(filling.entriesOf(key));
          return entries;
        });
  }

  /** The sequence of the run's last entry, or 0 if DuckDB has all of the run. */
  long lastOf(String key) {
    return look(
        () -> {
          List<Entry> entries = filling.entriesOf(key);
          entries = entries.isEmpty() ? sealed.entriesOf(key) : entries;
          return entries.isEmpty() ? 0 : entries.get(entries.size() - 1).sequence();
        });
  }

  /** The text of a meter's row, if an append here has changed it. */
  Optional<String> sumsOf(String key) {
    return look(
        () -> Optional.ofNullable(filling.sums().getOrDefault(key, sealed.sums().get(key))));
  }

  boolean hasSums() {
    return look(() -> !filling.sums().isEmpty() || !sealed.sums().isEmpty());
  }

  /** Ends the batch that is filling, unless it is empty. The one before must have been drained. */
  boolean seal() {
    return look(
        () -> {
          sealed = filling;
          filling = new Batch();
          return !sealed.isEmpty();
        });
  }

  Batch sealed() {
    return look(() -> sealed);
  }

  /** Forgets the sealed batch, which DuckDB now has. */
  void drained() {
    change(
        () -> {
          release(sealed.bytes());
          sealed = new Batch();
          stuck = null;
        });
  }

  /** Takes note that the sealed batch could not be drained. Returns whether that is news. */
  boolean failed(WritException why) {
    return look(
        () -> {
          boolean news = stuck == null;
          stuck = why;
          room.signalAll();
          return news;
        });
  }

  /** Waits until a drain is due. Returns false once the store is closing. */
  boolean awaitBatch() throws InterruptedException {
    lock.lock();
    try {
      while (!closed && filling.isEmpty() && sealed.isEmpty()) {
        due.await();
      }
      long left = MAX_DELAY.toNanos();
      while (!closed && left > 0 && (stuck != null || filling.bytes() < BATCH_BYTES)) {
        left = due.awaitNanos(left);
      }
      return !closed;
    } finally {
      lock.unlock();
    }
  }

  void close() {
    change(
        () -> {
          closed = true;
          due.signal();
        });
  }

  private void change(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  private <T> T look(Supplier<T> view) {
    lock.lock();
    try {
      return view.get();
    } finally {
      lock.unlock();
    }
  }
}
