package dev.writ.spi;

import java.sql.Connection;
import java.util.Optional;
import java.util.function.Consumer;

/** A transaction of the host's, which a start, a message or a signal is to be part of. */
public interface Transaction {
  /**
   * The connection that it writes with, if that is to the store's own database. Without one, a
   * request is kept in memory until the transaction has committed.
   */
  Optional<Connection> connection();

  /**
   * Calls the action once, on this thread, when the transaction has ended. It is given true if the
   * work that was done just before this call has been committed.
   */
  void afterCompletion(Consumer<Boolean> action);
}
