package dev.writ.spi;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Lets the callers of a journal share a commit. One of them does the work for all who are waiting,
 * and those who arrive meanwhile form the next group. A lone caller waits for no company and no
 * other thread. Thread-safe.
 *
 * @param <T> a request, in which the work leaves its outcome
 */
public final class GroupCommit<T> {
  /** A group ends with the member that takes it past this size. */
  private static final long MAX_BYTES = 4 << 20;

  private final ReentrantLock lock = new ReentrantLock();
  private final Queue<Member> queue = new ArrayDeque<>();
  private final Consumer<List<T>> work;
  private final ToLongFunction<T> bytes;
  private final long patienceNanos;

  /** The first member of the group that began last, for as long as it works. */
  private @Nullable Member leader;

  private long began;

  private final class Member {
    final T item;
    final Condition called = lock.newCondition();
    boolean served;

    Member(T item) {
      this.item = item;
    }
  }

  private GroupCommit(Consumer<List<T>> work, ToLongFunction<T> bytes, long patienceNanos) {
    this.patienceNanos = patienceNanos;
    this.work = work;
    this.bytes = bytes;
  }

  /**
   * Groups for this work.
   *
   * @param work gets one group at a time, in the order of arrival. Only the caller on whose thread
   *     it runs sees what it throws.
   * @param bytes a request's size, which bounds a group
   */
  public static <T> GroupCommit<T> of(Consumer<List<T>> work, ToLongFunction<T> bytes) {
    return new GroupCommit<>(work, bytes, Long.MAX_VALUE);
  }

  /**
   * Groups that do not wait for one that hangs.
   *
   * @param work must be thread-safe
   * @param patience how long a group may work before the next begins beside it
   */
  public static <T> GroupCommit<T> of(
      Consumer<List<T>> work, ToLongFunction<T> bytes, Duration patience) {
    return new GroupCommit<>(work, bytes, patience.toNanos());
  }

  /**
   * Returns once the work has been tried on the item. An interrupt is kept for later: it must not
   * leave doubt.
   */
  public void join(T item) {
    List<Member> group = lead(new Member(item));
    if (group.isEmpty()) {
      return;
    }
    try {
      work.accept(group.stream().map(member -> member.item).toList());
    } finally {
      dismiss(group);
    }
  }

  /** The group that this member is first in, or none if another has served it. */
  private List<Member> lead(Member member) {
    lock.lock();
    try {
      queue.add(member);
      awaitTurn(member);
      List<Member> group = new ArrayList<>();
      if (!member.served) {
        for (long size = 0; size < MAX_BYTES && !queue.isEmpty(); ) {
          size += bytes.applyAsLong(queue.element().item);
          group.add(queue.remove());
        }
        leader = member;
        began = System.nanoTime();
        callNext();
      }
      return group;
    } finally {
      lock.unlock();
    }
  }

  /** Only the first in the queue watches the time. */
  private void awaitTurn(Member member) {
    boolean interrupted = false;
    while (!member.served) {
      boolean first = member.equals(queue.peek());
      long left = leader == null ? 0 : patienceNanos - (System.nanoTime() - began);
      if (first && left <= 0) {
        break;
      } else if (!first || patienceNanos == Long.MAX_VALUE) {
        member.called.awaitUninterruptibly();
      } else {
        try {
          member.called.awaitNanos(left);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void callNext() {
    if (!queue.isEmpty()) {
      queue.element().called.signal();
    }
  }

  private void dismiss(List<Member> group) {
    lock.lock();
    try {
      if (group.get(0).equals(leader)) {
        leader = null;
      }
      for (Member member : group) {
        member.served = true;
        member.called.signal();
      }
      callNext();
    } finally {
      lock.unlock();
    }
  }
}
