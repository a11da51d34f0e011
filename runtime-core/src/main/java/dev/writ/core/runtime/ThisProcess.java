package dev.writ.core.runtime;

import dev.writ.core.event.ProcessName;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Names this runtime in its intents, and knows when the process behind another's has ended. */
public final class ThisProcess {
  /** Two processes can disagree a little about when a third began. */
  private static final long START_TOLERANCE_MILLIS = 5000;

  private static final String OUTLIVED = "-outlived-";

  private final long pid = ProcessHandle.current().pid();
  private final long since = startMillis(ProcessHandle.current());
  private final ProcessName name =
      new ProcessName(pid, since, UUID.randomUUID().toString().substring(24));
  private final boolean exclusiveStore;

  ThisProcess(boolean exclusiveStore) {
    this.exclusiveStore = exclusiveStore;
  }

  ProcessName name() {
    return name;
  }

  /**
   * Holding an exclusive store proves that the other runtime has let go of it. Its JVM might still
   * live and have a call stuck in a tool, so that must be gone too.
   */
  boolean hasEnded(ProcessName other) {
    long otherPid = other.pid();
    long otherSince = other.since();
    if (other.isOriginal()) {
      return true;
    } else if (!exclusiveStore) {
      return false;
    } else if (otherPid == pid) {
      return otherSince != since;
    }
    return ProcessHandle.of(otherPid)
        .map(ThisProcess::startMillis)
        .filter(
            start ->
                start == 0
                    || otherSince == 0
                    || Math.abs(start - otherSince) < START_TOLERANCE_MILLIS)
        .isEmpty();
  }

  /** What this runtime adds to the names of the threads that outlive it. */
  String markOfSurvivors() {
    return OUTLIVED + name.runtime();
  }

  /** The closed runtimes of this JVM that still have a thread in the host's code. */
  public static Set<String> runtimesWithSurvivors() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(thread -> thread.contains(OUTLIVED))
        .map(thread -> thread.substring(thread.indexOf(OUTLIVED) + OUTLIVED.length()))
        .collect(Collectors.toSet());
  }

  /** Zero where the operating system does not tell. */
  private static long startMillis(ProcessHandle process) {
    return process.info().startInstant().map(Instant::toEpochMilli).orElse(0L);
  }
}
