package dev.writ.spi;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import java.sql.Connection;
import java.util.Optional;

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

  /**
   * 0 for an original store, and higher each time that it may have lost its latest events, as a
   * copy or a restored store has. A run that began in an earlier generation sends no {@code once}
   * write until it is cleared. A runtime reads this once, when it starts. The default is what the
   * journal {@linkplain Journal#storeStatus keeps}.
   *
   * @throws WritException {@code store_moved} if a move into this store is unfinished
   */
  default long generation() {
    StoreStatus status = journal().storeStatus();
    if (status.phase() == StoreStatus.Phase.MOVING_IN) {
      throw new WritException(
          ErrorCode.STORE_MOVED,
          "A move into this store is unfinished, so it may lack runs. Finish it with the same 'writ move' or Admin.moveTo, or discard this store.");
    }
    return status.generation();
  }

  /** Present if several runtimes can share this store, and it keeps track of them. */
  default Optional<Nodes> nodes() {
    return Optional.empty();
  }

  /** Present if a host can write to this store in its own transactions. */
  default Optional<Inbox> inbox() {
    return Optional.empty();
  }

  /**
   * For a store that has an inbox, a view that uses only this connection, and neither commits nor
   * closes it. A runtime reads the view's journal, and reads and adds to its inbox.
   */
  default Store joining(Connection connection) {
    throw Unsupported.by(journal(), "join a transaction");
  }

  /** Releases files, connections and threads. Closing twice is harmless. */
  @Override
  void close();
}
