package dev.writ.retrieval;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The few values that were used last, each made once however many threads want it. Thread-safe.
 *
 * <p>This is no Caffeine cache, because that may drop a new value to keep one that was once used
 * often. An index gathers paid vectors over several calls, and must stay until the next.
 */
final class Recent<K, V> {
  private static final int KEPT = 16;

  private final Map<K, Slot<V>> slots = new LinkedHashMap<>(KEPT, 0.75f, true);

  private static final class Slot<V> {
    @Nullable V value;
  }

  V get(K key, Supplier<V> make) {
    Slot<V> slot = slot(key);
    synchronized (slot) {
      if (slot.value == null) {
        slot.value = make.get();
      }
      return slot.value;
    }
  }

  private synchronized Slot<V> slot(K key) {
    Slot<V> slot = slots.computeIfAbsent(key, unused -> new Slot<>());
    if (slots.size() > KEPT) {
      slots.remove(slots.keySet().iterator().next());
    }
    return slot;
  }

  synchronized void clear() {
    slots.clear();
  }
}
