package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.Lock;
import org.apache.lucene.store.LockObtainFailedException;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The namespaces in a memory's folder: holds the folder's lock, and lends each to one call at a
 * time.
 */
final class Namespaces {
  /** Each open namespace holds files, so those that are idle are closed beyond this many. */
  private static final int MAX_OPEN = 32;

  private final Path folder;
  private final boolean indexOnDisk;
  private final Clock clock;

  private final ReadWriteLock calls = new ReentrantReadWriteLock();
  private final Map<Path, Slot> slots = new LinkedHashMap<>(MAX_OPEN, 0.75f, true);
  private @Nullable Lock lock;
  private volatile Cover cover;

  /** Its monitor guards the namespace, and the outer one guards the count. */
  private static final class Slot {
    @Nullable OpenNamespace open;
    int users;
  }

  interface Chore {
    void run() throws IOException;
  }

  interface Work<T> {
    T on(OpenNamespace namespace, Instant now) throws IOException;
  }

  Namespaces(Path folder, boolean indexOnDisk, Clock clock, Cover cover) {
    this.folder = folder;
    this.indexOnDisk = indexOnDisk;
    this.clock = clock;
    this.cover = cover;
  }

  void release() {
    calls.writeLock().lock();
    try {
      closeAll();
    } finally {
      calls.writeLock().unlock();
    }
  }

  Cover cover() {
    return cover;
  }

  /** Runs the conversion with no call in progress. Later calls have the next cover. */
  void change(Cover next, Runnable conversion) {
    calls.writeLock().lock();
    try {
      closeAll();
      conversion.run();
      cover = next;
    } finally {
      calls.writeLock().unlock();
    }
  }

  private synchronized void closeAll() {
    slots.values().forEach(Namespaces::retire);
    slots.clear();
    IOUtils.closeWhileHandlingException(lock);
    lock = null;
  }

  <T> T use(Path namespace, Work<T> work) {
    calls.readLock().lock();
    try {
      Slot slot = enter(namespace);
      try {
        return perform(slot, namespace, work);
      } finally {
        leave(slot);
      }
    } catch (IOException e) {
      throw failed(e);
    } finally {
      calls.readLock().unlock();
    }
  }

  private <T> T perform(Slot slot, Path namespace, Work<T> work) throws IOException {
    synchronized (slot) {
      Instant now = clock.instant();
      OpenNamespace open = slot.open == null ? open(namespace, now) : slot.open;
      // What is in memory may be ahead of the log after a failure, so only success keeps it.
      slot.open = null;
      try {
        open.expire(now);
        T result = work.on(open, now);
        slot.open = open;
        return result;
      } catch (ToolException e) {
        if (e.code().equals(ErrorCode.LIMIT_EXCEEDED)) {
          slot.open = open;
          throw e;
        }
        // Damage that a compaction finds comes after its write, so this must not say that nothing
        // happened.
        throw new WritException(e.code(), e.failure().message(), e);
      } finally {
        if (slot.open == null) {
          IOUtils.closeWhileHandlingException(open);
        }
      }
    }
  }

  private OpenNamespace open(Path namespace, Instant now) throws IOException {
    cover.claim(folder);
    return new OpenNamespace(namespace, indexOnDisk && cover.sealer() == null, cover, now);
  }

  /** Gives a namespace's files to a chore, with no call in progress on it. */
  void tend(Path namespace, Chore chore) {
    calls.readLock().lock();
    try {
      Slot slot = enter(namespace);
      try {
        synchronized (slot) {
          retire(slot);
          slot.open = null;
          chore.run();
        }
      } finally {
        leave(slot);
      }
    } catch (IOException e) {
      throw failed(e);
    } finally {
      calls.readLock().unlock();
    }
  }

  List<Path> all() {
    if (Files.notExists(folder)) {
      return List.of();
    }
    try (Stream<Path> tree = Files.walk(folder, 2)) {
      return tree.filter(path -> Files.exists(path.resolve(Entries.FILE))).sorted().toList();
    } catch (IOException e) {
      throw failed(e);
    }
  }

  private synchronized Slot enter(Path namespace) throws IOException {
    if (lock == null) {
      lock = takeFolder();
    }
    Slot slot = slots.computeIfAbsent(namespace, unused -> new Slot());
    slot.users++;
    for (Iterator<Slot> oldest = slots.values().iterator();
        slots.size() > MAX_OPEN && oldest.hasNext(); ) {
      Slot other = oldest.next();
      if (other.users == 0) {
        retire(other);
        oldest.remove();
      }
    }
    return slot;
  }

  private synchronized void leave(Slot slot) {
    slot.users--;
  }

  private Lock takeFolder() throws IOException {
    Disk.createFolder(folder);
    try (Directory directory = FSDirectory.open(folder)) {
      return directory.obtainLock("lock");
    } catch (LockObtainFailedException e) {
      throw ToolException.notApplied(
              "The memory in %s is open elsewhere. Share one store, or close the other first."
                  .formatted(folder))
          .withCode(ErrorCode.STORE_LOCKED);
    }
  }

  /** The log has everything, so an index that cannot be saved costs the next opener only time. */
  private static void retire(Slot slot) {
    OpenNamespace open = slot.open;
    if (open != null) {
      IOUtils.closeWhileHandlingException(open::checkpoint, open);
    }
  }

  private WritException failed(IOException cause) {
    return new WritException(
        ErrorCode.STORE_FAILED,
        "The memory in %s could not be read or written: %s".formatted(folder, cause),
        cause);
  }
}
