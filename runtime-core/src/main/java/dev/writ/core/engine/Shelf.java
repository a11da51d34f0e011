package dev.writ.core.engine;

import dev.writ.core.state.History;
import java.lang.ref.SoftReference;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The histories of the last few runs that stopped at a wait. Without it, a run with a thousand
 * timers would be read a thousand times. It keeps nothing if another process could write to the
 * store.
 */
final class Shelf {
  private static final int KEPT = 16;

  private final boolean exclusiveStore;
  private final Map<RunKey, SoftReference<History>> histories = new LinkedHashMap<>();

  Shelf(boolean exclusiveStore) {
    this.exclusiveStore = exclusiveStore;
  }

  synchronized void put(RunKey run, History history) {
    if (exclusiveStore) {
      histories.put(run, new SoftReference<>(history));
    }
    if (histories.size() > KEPT) {
      histories.remove(histories.keySet().iterator().next());
    }
  }

  synchronized Optional<History> take(RunKey run) {
    return Optional.ofNullable(histories.remove(run)).map(SoftReference::get);
  }
}
