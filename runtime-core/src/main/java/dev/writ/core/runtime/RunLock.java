package dev.writ.core.runtime;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The lock of one run, which is let go of for the store and for waits. */
final class RunLock {
  private final ReentrantLock lock = new ReentrantLock();
  private final List<Waiter> waiters = new ArrayList<>();
  private final BooleanSupplier hasWork;
  private boolean atStore;
  private volatile boolean busy;

  private record Waiter(BooleanSupplier condition, Condition wakeUp) {}

  /** A lock for a run that is busy while it has work. */
  RunLock(BooleanSupplier hasWork) {
    this.hasWork = hasWork;
  }

  <T> T hold(Supplier<T> action) {
    // A second hold could not be let go of for the store.
    if (lock.isHeldByCurrentThread()) {
      throw new WritException(ErrorCode.INTERNAL, "A run's lock was taken twice.");
    }
    lock.lock();
    try {
      return action.get();
    } finally {
      unlock();
    }
  }

  /** Does the action only if it need not wait for the lock. */
  <T> Optional<T> ifFree(Supplier<Optional<T>> action) {
    if (lock.isHeldByCurrentThread() || !lock.tryLock()) {
      return Optional.empty();
    }
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }

  /** Lets go of the lock for I/O. No other thread may be at the store. */
  <T> T atStore(Supplier<T> io) {
    atStore = true;
    unlock();
    try {
      return io.get();
    } finally {
      lock.lock();
      atStore = false;
    }
  }

  boolean isAtStore() {
    return atStore;
  }

  private void unlock() {
    busy = atStore || hasWork.getAsBoolean();
    wake();
    lock.unlock();
  }

  /** A step takes the lock dozens of times, so only those whose wait is over are woken. */
  private void wake() {
    for (Waiter waiter : waiters) {
      if (waiter.condition().getAsBoolean()) {
        waiter.wakeUp().signal();
      }
    }
  }

  /** Safe to ask without the lock. */
  boolean isBusy() {
    return busy;
  }

  /**
   * Lets go of the lock until the condition holds. Returns false if the deadline comes first.
   *
   * @param condition neither changes nor throws anything, since other threads test it too
   */
  boolean await(BooleanSupplier condition, Deadline deadline) throws InterruptedException {
    Waiter waiter = enlist(condition);
    try {
      while (!condition.getAsBoolean()) {
        if (deadline.nanosLeft() <= 0) {
          return false;
        }
        waiter.wakeUp().awaitNanos(deadline.nanosLeft());
      }
      return true;
    } finally {
      waiters.remove(waiter);
    }
  }

  /** Like {@link #await}, for a condition that is sure to come. An interrupt is kept for later. */
  void awaitUninterruptibly(BooleanSupplier condition) {
    if (condition.getAsBoolean()) {
      return;
    }
    Waiter waiter = enlist(condition);
    do {
      waiter.wakeUp().awaitUninterruptibly();
    } while (!condition.getAsBoolean());
    waiters.remove(waiter);
  }

  /** Waiting lets go of the lock like any release, so others may have been waiting for it. */
  private Waiter enlist(BooleanSupplier condition) {
    wake();
    Waiter waiter = new Waiter(condition, lock.newCondition());
    waiters.add(waiter);
    return waiter;
  }

  static WritException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return new WritException(
        ErrorCode.CANCELLED,
        "The thread was interrupted while it waited. No run was cancelled.",
        e);
  }
}
