package dev.writ.duckdb;

import static java.util.Objects.requireNonNull;

import dev.writ.duckdb.Committer.Request;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The one thread that writes. The appends that arrive during a commit form the next group, so a
 * lone caller never waits for company and many callers share one sync.
 */
final class WriterThread implements AutoCloseable {
  /** Callers beyond this many wait to join the queue, which also bounds a group. */
  static final int CAPACITY = 256;

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private final Condition room = lock.newCondition();
  private final List<Request> queue = new ArrayList<>();
  private final Committer committer;
  private final Thread thread = new Thread(this::serve, "writ-duckdb-writer");
  private boolean closing;

  WriterThread(Committer committer) {
    this.committer = committer;
    thread.setDaemon(true); // Nothing acknowledged depends on it, so it need not keep a JVM alive.
    thread.start();
  }

  /**
   * Returns once the append is settled. An interrupt is kept for later: it must not leave doubt.
   */
  void append(Append append) {
    Request request = new Request(append, new CompletableFuture<>());
    lock.lock();
    try {
      while (queue.size() == CAPACITY) {
        room.awaitUninterruptibly();
      }
      queue.add(request);
      work.signal();
    } finally {
      lock.unlock();
    }
    try {
      request.answer().join();
    } catch (CompletionException e) {
      // Thrown anew, to carry the caller's stack.
      Throwable cause = requireNonNull(e.getCause());
      throw cause instanceof WritException known
          ? new WritException(known.code(), known.failure().message(), known.getCause())
          : new WritException(ErrorCode.STORE_FAILED, "Could not append: " + cause, cause);
    }
  }

  private void serve() {
    for (List<Request> group = take(); !group.isEmpty(); group = take()) {
      try {
        committer.commit(group);
      } catch (RuntimeException | Error e) {
        // Out of memory, say, while wording a failure. No caller may be left waiting.
        group.forEach(request -> request.answer().completeExceptionally(e));
      }
    }
  }

  /** The next group, which is empty only at the end. */
  private List<Request> take() {
    lock.lock();
    try {
      while (queue.isEmpty() && !closing) {
        work.awaitUninterruptibly();
      }
      List<Request> group = List.copyOf(queue);
      queue.clear();
      room.signalAll();
      return group;
    } finally {
      lock.unlock();
    }
  }

  /** Ends the thread. Nobody may append during or after this call. */
  @Override
  public void close() {
    lock.lock();
    try {
      closing = true;
      work.signal();
    } finally {
      lock.unlock();
    }
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
