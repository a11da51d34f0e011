package dev.writ.local;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * A process and every descendant that it was seen to have. The JDK knows no process groups and
 * loses a child whose parent exits, so descendants are remembered while they can still be found. A
 * handle includes its start time, so a reused process id is never mistaken for one of them.
 */
final class ProcessTree {
  /** Each look reads the whole process table. */
  private static final Duration INTERVAL = Duration.ofMillis(100);

  /** Parents come before their children, so that killing in order leaves none to start more. */
  private final Set<ProcessHandle> members = new LinkedHashSet<>();

  private long observedNanos = System.nanoTime();

  ProcessTree(ProcessHandle root) {
    members.add(root);
  }

  synchronized void observeIfDue() {
    if (System.nanoTime() - observedNanos >= INTERVAL.toNanos()) {
      observe();
    }
  }

  synchronized void observe() {
    members.removeIf(member -> !member.isAlive());
    Set<ProcessHandle> reached = new LinkedHashSet<>();
    for (ProcessHandle member : members) {
      if (reached.add(member)) {
        member.descendants().forEach(reached::add);
      }
    }
    members.addAll(reached);
    observedNanos = System.nanoTime();
  }

  /** Takes a look and asks every member to exit. */
  synchronized void terminate() {
    observe();
    members.forEach(ProcessHandle::destroy);
  }

  /** Takes a last look and kills every member, with a signal that none can ignore. */
  synchronized void end() {
    observe();
    members.forEach(ProcessHandle::destroyForcibly);
  }
}
