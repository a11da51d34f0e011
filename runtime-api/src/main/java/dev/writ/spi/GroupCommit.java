package dev.writ.spi;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;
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

  private final Queue<Member> queue = new ArrayDeque<>();
  private final Consumer<List<T>> work;
  private final ToLongFunction<T> bytes;
  private final long patienceNanos;

  /** The first member of the group that began last, for as long as it works. */
  private @Nullable Member leader;

  private long began;
  private long queuedBytes;

  private final class Member {
    final T item;
    final long size;
    final Thread thread = Thread.currentThread();
    boolean taken;
    volatile boolean served;

    Member(T item) {
      this.item = item;
      this.size = bytes.applyAsLong(item);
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
    Member member = new Member(item);
    enqueue(member);
    boolean interrupted = false;
    try {
      while (!member.served) {
        List<Member> group = lead(member);
        if (!group.isEmpty()) {
          serve(group);
        } else if (patienceNanos == Long.MAX_VALUE) {
          LockSupport.park(this);
        } else {
          LockSupport.parkNanos(this, patienceLeft(member));
        }
        interrupted |= Thread.interrupted();
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private synchronized void enqueue(Member member) {
    queue.add(member);
    queuedBytes += member.size;
  }

  private synchronized long patienceLeft(Member member) {
    long left = patienceNanos - (System.nanoTime() - began);
    return member.taken || leader == null ? patienceNanos : Math.max(left, patienceNanos / 16);
  }

  /**
   * The next group, if this member is to do its work. Any member of it may, since one that has just
   * arrived has a processor and the first may have to wait for one.
   */
  private synchronized List<Member> lead(Member member) {
    if (member.taken
        || (leader != null && System.nanoTime() - began < patienceNanos)
        || (queuedBytes > MAX_BYTES && !member.equals(queue.peek()))) {
      return List.of();
    }
    List<Member> group = new ArrayList<>();
    for (long size = 0; size <= MAX_BYTES && !queue.isEmpty(); ) {
      Member next = queue.remove();
      next.taken = true;
      size += next.size;
      queuedBytes -= next.size;
      group.add(next);
    }
    leader = group.get(0);
    began = System.nanoTime();
    return group;
  }

  private void serve(List<Member> group) {
    try {
      List<T> items = new ArrayList<>();
      group.forEach(member -> items.add(member.item));
      work.accept(Collections.unmodifiableList(items));
    } finally {
      // The next group is woken first, so that its commit overlaps with what this one's members do
      // next.
      end(group).ifPresent(next -> LockSupport.unpark(next.thread));
      for (Member member : group) {
        member.served = true;
        if (!member.thread.equals(Thread.currentThread())) {
          LockSupport.unpark(member.thread);
        }
      }
    }
  }

  /** Gives the first of those who wait. */
  private synchronized Optional<Member> end(List<Member> group) {
    leader = group.get(0).equals(leader) ? null : leader;
    return Optional.ofNullable(queue.peek());
  }
}
