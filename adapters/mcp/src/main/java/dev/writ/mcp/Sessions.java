package dev.writ.mcp;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.run.Tenant;
import dev.writ.tool.Access;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** The open sessions of one client, bounded in number. Thread-safe. */
final class Sessions {
  private final int max;

  /** Those that a call may join, the least recently used first. */
  private final Map<Key, Slot> shared = new LinkedHashMap<>(16, 0.75f, true);

  /** Those, and the ones that have been given up on but still have a call in flight. */
  private final Set<Slot> all = new HashSet<>();

  /** All that two calls must have in common to share a session. */
  private record Key(Tenant tenant, Server server, Object context, String credentialsDigest) {}

  private static final class Slot {
    final Key key;
    final Session session;
    int users;

    Slot(Key key, Session session) {
      this.key = key;
      this.session = session;
    }
  }

  Sessions(int max) {
    this.max = max;
  }

  /** The session that serves this caller. It may have yet to be opened. */
  Lease lease(Server server, Access access) throws InterruptedException {
    Map<String, String> credentials = server.endpoint().credentials(access);
    Key key =
        new Key(
            access.tenant(),
            server,
            server.endpoint().context(access),
            Json.from(credentials).digest());
    List<Slot> evicted = new ArrayList<>();
    Slot slot = join(key, credentials, evicted);
    evicted.forEach(old -> old.session.close());
    return new Lease(slot);
  }

  private synchronized Slot join(Key key, Map<String, String> credentials, List<Slot> evicted)
      throws InterruptedException {
    long deadlineNanos = System.nanoTime() + key.server().connectTimeout().toNanos();
    while (!shared.containsKey(key) && all.size() >= max) {
      Optional<Slot> idle = shared.values().stream().filter(slot -> slot.users == 0).findFirst();
      long leftNanos = deadlineNanos - System.nanoTime();
      if (idle.isPresent()) {
        shared.remove(idle.get().key);
        all.remove(idle.get());
        evicted.add(idle.get());
      } else if (leftNanos > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
      } else {
        throw new WritException(
            ErrorCode.LIMIT_EXCEEDED,
            "All %s MCP connections are busy. Try again, or raise maxConnections.".formatted(max));
      }
    }
    Slot slot =
        shared.computeIfAbsent(
            key, absent -> new Slot(key, new Session(key.server(), credentials)));
    all.add(slot);
    slot.users++;
    notifyAll();
    return slot;
  }

  /** Returns whether the session must now be closed. */
  private synchronized boolean leave(Slot slot, boolean giveUp) {
    slot.users--;
    if (giveUp || (slot.users == 0 && !slot.session.isOpen())) {
      shared.remove(slot.key, slot);
    }
    notifyAll();
    return slot.users == 0 && !shared.containsValue(slot) && all.remove(slot);
  }

  /** Ends every session, all at once since each may take seconds. A later call starts anew. */
  void closeAll() {
    List<Thread> closers;
    synchronized (this) {
      closers =
          all.stream().map(slot -> new Thread(slot.session::close, "writ-mcp-close")).toList();
      all.clear();
      shared.clear();
      notifyAll();
    }
    closers.forEach(Thread::start);
    boolean interrupted = false;
    for (Thread closer : closers) {
      while (closer.isAlive()) {
        try {
          closer.join();
        } catch (InterruptedException e) {
          interrupted = true; // No process may outlive the runtime, and each close is bounded.
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** One caller's use of a session, which keeps it from being evicted. Close it once. */
  final class Lease implements AutoCloseable {
    private final Slot slot;
    private boolean giveUp;

    private Lease(Slot slot) {
      this.slot = slot;
    }

    Session session() {
      return slot.session;
    }

    /** Has later callers open another session. This one ends with its last call. */
    void giveUp() {
      giveUp = true;
    }

    @Override
    public void close() {
      if (leave(slot, giveUp)) {
        slot.session.close();
      }
    }
  }
}
