package dev.writ.spi;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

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
  private boolean working;

  private final class Member {
    final T item;
    final Condition called = lock.newCondition();
    boolean served;

    Member(T item) {
      this.item = item;
    }
  }

  private GroupCommit(Consumer<List<T>> work, ToLongFunction<T> bytes) {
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
    return new GroupCommit<>(work, bytes);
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
      while (!member.served && (working || !member.equals(queue.peek()))) {
        member.called.awaitUninterruptibly();
      }
      List<Member> group = new ArrayList<>();
      for (long size = 0; !member.served && size < MAX_BYTES && !queue.isEmpty(); ) {
        size += bytes.applyAsLong(queue.element().item);
        group.add(queue.remove());
        working = true;
      }
      return group;
    } finally {
      lock.unlock();
    }
  }

  private void dismiss(List<Member> group) {
    lock.lock();
    try {
      working = false;
      for (Member member : group) {
        member.served = true;
        member.called.signal();
      }
      if (!queue.isEmpty()) {
        queue.element().called.signal();
      }
    } finally {
      lock.unlock();
    }
  }
}
