package dev.writ.spi;

import dev.writ.internal.Core;

/** Where a runtime keeps everything: a journal and an artifact store. Thread-safe. */
public interface Store extends AutoCloseable {
  /** A store for tests. Closing it keeps its content, so that another runtime can take it over. */
  static Store inMemory() {
    return Core.get(Core.Stores.class).inMemory();
  }

  /** The events of every run. */
  Journal journal();

  /** The bytes of every artifact. */
  ArtifactStore artifacts();

  /**
   * Whether holding this store open proves that no other process does. Only then does Writ conclude
   * that a process which left an intent unanswered has ended, and believe a look-up hook that says
   * the write did not happen.
   */
  default boolean isExclusive() {
    return false;
  }

  /** Releases files, connections and threads. Closing twice is harmless. */
  @Override
  void close();
}
