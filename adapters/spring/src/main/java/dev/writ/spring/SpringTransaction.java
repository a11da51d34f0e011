package dev.writ.spring;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.Transaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The transaction that Spring has open on this thread. Only this class links to spring-tx. */
record SpringTransaction(Optional<Connection> connection) implements Transaction {

  /**
   * There is none in a method that does not support transactions, nor in a listener that runs after
   * the completion, where Spring has stopped synchronizing.
   *
   * @param onStore gives the transaction's connection, if that is to the store's database
   */
  static Optional<Transaction> current(Supplier<Optional<Connection>> onStore) {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return Optional.empty();
    }
    return Optional.of(
        new SpringTransaction(
            TransactionSynchronizationManager.isCurrentTransactionReadOnly()
                ? Optional.empty()
                : onStore.get()));
  }

  @Override
  public void afterCompletion(Consumer<Boolean> action) {
    Requests.ofThisTransaction().add(action, connection.orElse(null));
  }

  /** The requests that one transaction has made, and that no savepoint has undone. */
  private static final class Requests implements TransactionSynchronization {
    private final List<Consumer<Boolean>> actions = new ArrayList<>();

    /** How many requests came before each savepoint. One that is missing is older than all. */
    private final IdentityHashMap<Object, Integer> savepoints = new IdentityHashMap<>();

    /** The connection, while it has a request that Spring has not committed. */
    private @Nullable Connection uncommitted;

    /** Spring sets a suspended transaction's synchronizations aside, so each has its own. */
    static Requests ofThisTransaction() {
      for (TransactionSynchronization each :
          TransactionSynchronizationManager.getSynchronizations()) {
        if (each instanceof Requests requests) {
          return requests;
        }
      }
      Requests requests = new Requests();
      TransactionSynchronizationManager.registerSynchronization(requests);
      return requests;
    }

    void add(Consumer<Boolean> action, @Nullable Connection writtenOn) {
      actions.add(action);
      uncommitted = writtenOn == null ? uncommitted : writtenOn;
    }

    /** This comes first, so that the host's own listeners find the runs and can await them. */
    @Override
    public int getOrder() {
      return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void savepoint(Object savepoint) {
      savepoints.put(savepoint, actions.size());
    }

    @Override
    public void savepointRollback(Object savepoint) {
      endFrom(Math.min(savepoints.getOrDefault(savepoint, 0), actions.size()), false);
    }

    @Override
    public void afterCommit() {
      uncommitted = null;
    }

    @Override
    public void afterCompletion(int status) {
      boolean committed = false;
      try {
        if (status == STATUS_COMMITTED) {
          commitLateRequests();
          committed = true;
        }
      } finally {
        endFrom(0, committed);
      }
    }

    /**
     * To a host's {@code afterCommit} callback the transaction still looks open, though Spring will
     * not commit again. A pool without auto-commit would roll that callback's request back.
     */
    private void commitLateRequests() {
      try {
        if (uncommitted != null && !uncommitted.getAutoCommit()) {
          uncommitted.commit();
        }
      } catch (SQLException e) {
        throw new WritException(
            ErrorCode.STORE_FAILED,
            "Could not commit a request that was made after its transaction's commit. Make it again.",
            e);
      }
    }

    /** A request that fails does not hold back the later ones. Spring logs what is thrown. */
    private void endFrom(int first, boolean committed) {
      List<Consumer<Boolean>> tail = actions.subList(first, actions.size());
      List<Consumer<Boolean>> ended = List.copyOf(tail);
      tail.clear();
      RuntimeException failure = null;
      for (Consumer<Boolean> action : ended) {
        try {
          action.accept(committed);
        } catch (RuntimeException e) {
          if (failure == null) {
            failure = e;
          } else {
            failure.addSuppressed(e);
          }
        }
      }
      if (failure != null) {
        throw failure;
      }
    }
  }
}
