package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.EncryptedStore;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.knowledge.MemoryEntry;
import dev.writ.knowledge.MemoryMatches;
import dev.writ.knowledge.MemoryQuery;
import dev.writ.knowledge.MemoryStore;
import dev.writ.knowledge.Namespace;
import dev.writ.run.Tenant;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
 * Long-term memory in a folder: a log for each namespace, and a Lucene index that is derived from
 * it. <b>Both are in the clear</b> unless it is {@linkplain #encryptedBy encrypted}. Thread-safe;
 * calls on one namespace take turns.
 *
 * <p>Nothing is touched before the first call. From then until {@link #release}, any other store is
 * refused the folder with {@code store_locked}.
 */
public final class LuceneMemory implements MemoryStore {
  /** Each open namespace holds files, so those that are idle are closed beyond this many. */
  private static final int MAX_OPEN = 32;

  private final Path folder;
  private final boolean indexOnDisk;
  private final Clock clock;
  private final Cover cover;
  private final ReadWriteLock calls = new ReentrantReadWriteLock();
  private final Map<Path, Slot> slots = new LinkedHashMap<>(MAX_OPEN, 0.75f, true);
  private @Nullable Lock lock;

  /** Its monitor guards the namespace, and the store's guards the count. */
  private static final class Slot {
    @Nullable OpenNamespace open;
    int users;
  }

  private interface Chore {
    void run() throws IOException;
  }

  private interface Work<T> {
    T on(OpenNamespace namespace, Instant now) throws IOException;
  }

  private LuceneMemory(Path folder, boolean indexOnDisk, Clock clock, Cover cover) {
    this.cover = cover;
    this.folder = folder;
    this.indexOnDisk = indexOnDisk;
    this.clock = requireNonNull(clock, "clock");
  }

  /** A store in that folder, which its first write creates. */
  public static LuceneMemory in(Path folder) {
    return new LuceneMemory(
        folder.toAbsolutePath().normalize(), true, Clock.systemUTC(), Cover.NONE);
  }

  /**
   * Another store on the folder, which keeps indexes on the heap only. It builds one whenever it
   * opens a namespace.
   */
  public LuceneMemory withIndexInMemory() {
    return new LuceneMemory(folder, false, clock, cover);
  }

  /**
   * Another store on the folder, which dates and expires entries by this clock instead of the
   * system's.
   */
  public LuceneMemory withClock(Clock time) {
    return new LuceneMemory(folder, indexOnDisk, time, cover);
  }

  /**
   * Another store on the folder, which encrypts its logs with the keys of a store of runs, and
   * keeps indexes on the heap only. It refuses a log that is in the clear until {@link #reseal} has
   * been called.
   */
  public LuceneMemory encryptedBy(EncryptedStore store) {
    return new LuceneMemory(folder, false, clock, new Cover(store.sealer(), false));
  }

  @Override
  public void put(Namespace namespace, String writeId, List<MemoryEntry> entries) {
    // An entry that cannot be indexed must not reach the log, or the namespace could never open
    // again.
    entries.forEach(entry -> entry.language().ifPresent(Languages::check));
    write(namespace, writeId, entries, List.of());
  }

  @Override
  public void delete(Namespace namespace, String writeId, List<String> keys) {
    write(namespace, writeId, List.of(), keys);
  }

  private void write(
      Namespace namespace, String writeId, List<MemoryEntry> puts, List<String> deletes) {
    Settings.between(1, 256, "The length of a write's id", writeId.length());
    use(
        folderOf(namespace),
        (open, now) -> {
          open.write(writeId, puts, deletes, now);
          return open;
        });
  }

  @Override
  public Optional<MemoryEntry> get(Namespace namespace, String key) {
    return isEmpty(folderOf(namespace))
        ? Optional.empty()
        : use(folderOf(namespace), (open, now) -> open.get(key));
  }

  @Override
  public MemoryMatches search(Namespace namespace, MemoryQuery query) {
    return isEmpty(folderOf(namespace))
        ? MemoryMatches.of(List.of())
        : use(folderOf(namespace), (open, now) -> open.search(query));
  }

  /** Discards a namespace's index, and builds it from the log. No embedding model is called. */
  public void rebuild(Namespace namespace) {
    if (!isEmpty(folderOf(namespace))) {
      use(
          folderOf(namespace),
          (open, now) -> {
            open.rebuild();
            return open;
          });
    }
  }

  /**
   * Takes the bytes of every replaced, deleted and expired entry out of every namespace's files. A
   * write does this by itself only once they are half of its log, so call it on a schedule where
   * retention is an obligation.
   */
  public void compact() {
    for (Path namespace : namespaces()) {
      use(
          namespace,
          (open, now) -> {
            open.compact(now);
            return open;
          });
    }
  }

  /**
   * Rewrites every log under the store's current key, and deletes the indexes on disk. Call it
   * after the store is encrypted or rotated, and again if it is cut short.
   *
   * @throws WritException {@code invalid_use} unless this memory is {@linkplain #encryptedBy
   *     encrypted}
   */
  public void reseal() {
    if (cover.sealer() == null) {
      throw new WritException(
          ErrorCode.INVALID_USE, "This memory has no key. Give it one with encryptedBy.");
    }
    for (Path namespace : namespaces()) {
      tend(
          namespace,
          () -> {
            cover.claim(folder);
            IOUtils.rm(namespace.resolve(OpenNamespace.INDEX));
            try (Entries entries =
                new Entries(namespace, new Cover(cover.sealer(), true), (change, place) -> {})) {
              entries.compact(clock.instant());
            }
          });
    }
  }

  /** Reads every log to its end, and says what is wrong with each that is damaged. */
  public List<Failure> check() {
    List<Failure> damage = new ArrayList<>();
    for (Path namespace : namespaces()) {
      tend(
          namespace,
          () -> {
            try {
              new Entries(namespace, cover, (change, place) -> {}).close();
            } catch (WritException e) {
              damage.add(e.failure());
            }
          });
    }
    return List.copyOf(damage);
  }

  /**
   * Copies each namespace, as of one moment and encrypted or not, to a new folder. It needs no key.
   * Copy the runs first: the memory then has every write that they recorded.
   *
   * @throws WritException {@code invalid_use} if the folder exists
   */
  public void copyTo(Path target) {
    if (Files.exists(target)) {
      throw new WritException(
          ErrorCode.INVALID_USE, target + " exists. Name a new folder for the copy.");
    }
    for (Path namespace : namespaces()) {
      tend(
          namespace,
          () -> {
            copy(namespace.resolve(Entries.FILE), target);
            if (Files.exists(folder.resolve(Cover.MARKER))) {
              copy(folder.resolve(Cover.MARKER), target);
            }
          });
    }
  }

  private void copy(Path file, Path target) throws IOException {
    Path copy = target.toAbsolutePath().resolve(folder.relativize(file));
    Path parent = requireNonNull(copy.getParent());
    Disk.createFolder(parent);
    IOUtils.fsync(Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING), false);
    IOUtils.fsync(parent, true);
  }

  /** Deletes every namespace of a tenant. It needs no key. <b>There is no way back.</b> */
  public void erase(Tenant tenant) {
    Path owned = folder.resolve(Disk.nameOf(tenant.name()));
    for (Path namespace : namespaces()) {
      if (namespace.startsWith(owned)) {
        tend(
            namespace,
            () -> {
              // The log goes last, so that a repeat finds what a kill has left.
              IOUtils.rm(
                  namespace.resolve(OpenNamespace.INDEX),
                  Log.draftOf(namespace.resolve(Entries.FILE)));
              IOUtils.rm(namespace);
              IOUtils.fsync(owned, true);
            });
      }
    }
  }

  /** Waits for calls in progress, closes every file, and gives up the folder. */
  @Override
  public void release() {
    calls.writeLock().lock();
    try {
      closeAll();
    } finally {
      calls.writeLock().unlock();
    }
  }

  private synchronized void closeAll() {
    slots.values().forEach(LuceneMemory::retire);
    slots.clear();
    IOUtils.closeWhileHandlingException(lock);
    lock = null;
  }

  private Path folderOf(Namespace namespace) {
    return folder
        .resolve(Disk.nameOf(namespace.tenant().name()))
        .resolve(Disk.nameOf(namespace.name()));
  }

  private static boolean isEmpty(Path namespace) {
    return Files.notExists(namespace.resolve(Entries.FILE));
  }

  private <T> T use(Path namespace, Work<T> work) {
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
    return new OpenNamespace(namespace, indexOnDisk, cover, now);
  }

  /** Gives a namespace's files to a chore, with no call in progress on it. */
  private void tend(Path namespace, Chore chore) {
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

  private List<Path> namespaces() {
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
