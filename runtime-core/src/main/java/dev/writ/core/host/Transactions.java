package dev.writ.core.host;

import dev.writ.core.event.Posting;
import dev.writ.core.runtime.RunKey;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.Transaction;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Finds the caller's transaction, and knows what each thread has asked for in one that is open. */
final class Transactions {

  private final Supplier<Optional<Transaction>> current;
  private final Map<Thread, List<Uncommitted>> uncommitted = new ConcurrentHashMap<>();

  private record Uncommitted(RunKey run, Posting posting) {}

  /** Writ is never told when this one ends. Its inbox is read all the same. */
  private record OnConnection(Connection given) implements Transaction {
    @Override
    public Optional<Connection> connection() {
      return Optional.of(given);
    }

    @Override
    public void afterCompletion(Consumer<Boolean> action) {
      action.accept(false);
    }
  }

  private Transactions(Supplier<Optional<Transaction>> current) {
    this.current = current;
  }

  static Transactions found(Supplier<Optional<Transaction>> current) {
    return new Transactions(current);
  }

  static Transactions on(Connection connection) {
    return found(() -> Optional.of(new OnConnection(connection)));
  }

  Optional<Transaction> current() {
    return current.get();
  }

  /** Remembers a request until its transaction ends, and runs the action if that has committed. */
  void add(Transaction transaction, RunKey run, Posting posting, Runnable afterCommit) {
    Thread thread = Thread.currentThread();
    Uncommitted request = new Uncommitted(run, posting);
    uncommitted.computeIfAbsent(thread, unused -> new ArrayList<>()).add(request);
    transaction.afterCompletion(
        committed -> {
          uncommitted.computeIfPresent(
              thread,
              (unused, open) -> {
                open.remove(request);
                return open.isEmpty() ? null : open;
              });
          if (committed) {
            afterCommit.run();
          }
        });
  }

  /** What this thread has asked of the run in a transaction that has yet to end. */
  List<Posting> uncommitted(RunKey run) {
    return uncommitted.getOrDefault(Thread.currentThread(), List.of()).stream()
        .filter(request -> request.run().equals(run))
        .map(Uncommitted::posting)
        .toList();
  }

  void refuseAwait(RunKey run) {
    if (!uncommitted(run).isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "What this transaction asked of run %s takes effect only when it commits, so waiting for it here would never end. Await the run after the transaction."
              .formatted(run));
    }
  }
}
