package dev.writ.retrieval;

import static java.util.Objects.requireNonNull;

import dev.writ.admin.EncryptedStore;
import dev.writ.admin.Sealer;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.lucene.util.IOUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Long-term memory in a folder: a log for each namespace, and a Lucene index that is derived from
 * it. It is encrypted once it is {@linkplain #encryptedBy given keys}, or a run of an encrypted
 * store has used it. Thread-safe; calls on one namespace take turns.
 *
 * <p>Nothing is touched before the first call. From then until {@link #release}, any other store is
 * refused the folder with {@code store_locked}.
 *
 * <p>A write that a kill cut short is dropped on opening. Any other damage to a log is {@code
 * store_corrupt}, and nothing is cut off. A missing or damaged index is built again. Only the owner
 * can open the folders. A failure's message names no path, since a model may read it.
 */
public final class LuceneMemory implements MemoryStore {
  private static final Logger LOG = LoggerFactory.getLogger(LuceneMemory.class);

  private final Path folder;
  private final boolean indexOnDisk;
  private final Clock clock;
  private final Cover cover;
  private final Namespaces namespaces;

  private LuceneMemory(Path folder, boolean indexOnDisk, Clock clock, Cover cover) {
    this.cover = cover;
    this.folder = folder;
    this.indexOnDisk = indexOnDisk;
    this.clock = requireNonNull(clock, "clock");
    this.namespaces = new Namespaces(folder, indexOnDisk, clock, cover);
  }

  /** A store in that folder, which its first write creates. */
  public static LuceneMemory in(Path folder) {
    return new LuceneMemory(
        folder.toAbsolutePath().normalize(), true, Clock.systemUTC(), Cover.NONE);
  }

  /**
   * Another store on the folder, which keeps indexes on the heap only. It builds one whenever it
   * opens a namespace.
   *
   * <p>That takes minutes for 100,000 vectors.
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
    namespaces.use(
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
        : namespaces.use(folderOf(namespace), (open, now) -> open.get(key));
  }

  @Override
  public MemoryMatches search(Namespace namespace, MemoryQuery query) {
    return isEmpty(folderOf(namespace))
        ? MemoryMatches.of(List.of())
        : namespaces.use(folderOf(namespace), (open, now) -> open.search(query));
  }

  /** Discards a namespace's index, and builds it from the log. No embedding model is called. */
  public void rebuild(Namespace namespace) {
    if (!isEmpty(folderOf(namespace))) {
      namespaces.use(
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
    for (Path namespace : namespaces.all()) {
      namespaces.use(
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
    Sealer sealer = namespaces.cover().sealer();
    if (sealer == null) {
      throw new WritException(
          ErrorCode.INVALID_USE, "This memory has no key. Give it one with encryptedBy.");
    }
    for (Path namespace : namespaces.all()) {
      namespaces.tend(
          namespace,
          () -> {
            namespaces.cover().claim(folder);
            seal(namespace, sealer);
          });
    }
  }

  private void seal(Path namespace, Sealer sealer) throws IOException {
    IOUtils.rm(namespace.resolve(OpenNamespace.INDEX));
    try (Entries entries = new Entries(namespace, new Cover(sealer, true), (change, place) -> {})) {
      entries.compact(clock.instant());
    }
  }

  /**
   * Takes the keys of the store whose run is about to use this memory, unless the host has given it
   * keys. A folder that was never encrypted is converted first.
   */
  synchronized void borrow(Sealer keys) {
    Sealer known = namespaces.cover().sealer();
    if (cover.sealer() != null || (known != null && Cover.opens(known, keys))) {
      return;
    } else if (known != null && !Cover.opens(keys, known)) {
      throw ToolException.notApplied(
              folder
                  + " is encrypted with the keys of another store. Give each store its own memory.")
          .withCode(ErrorCode.STORE_KEY);
    }
    namespaces.change(new Cover(keys, false), () -> convert(keys));
  }

  /**
   * The marker is written by the first call after this, so a conversion that is killed is redone.
   */
  private void convert(Sealer keys) {
    if (Files.exists(folder.resolve(Cover.MARKER))) {
      return;
    }
    for (Path namespace : namespaces.all()) {
      try {
        namespaces.tend(namespace, () -> seal(namespace, keys));
      } catch (ToolException e) {
        if (!e.code().equals(ErrorCode.STORE_CORRUPT)) {
          throw e;
        }
        // One tenant's damaged log must not keep the others from their memory.
        LOG.warn("A log could not be encrypted. Call reseal once it is mended. {}", e.getMessage());
      }
    }
  }

  /** Reads every log to its end, and says what is wrong with each that is damaged. */
  public List<Failure> check() {
    List<Failure> damage = new ArrayList<>();
    for (Path namespace : namespaces.all()) {
      namespaces.tend(
          namespace,
          () -> {
            try {
              new Entries(namespace, namespaces.cover(), (change, place) -> {}).close();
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
    for (Path namespace : namespaces.all()) {
      namespaces.tend(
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
    for (Path namespace : namespaces.all()) {
      if (namespace.startsWith(owned)) {
        namespaces.tend(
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
    namespaces.release();
  }

  private Path folderOf(Namespace namespace) {
    return folder
        .resolve(Disk.nameOf(namespace.tenant().name()))
        .resolve(Disk.nameOf(namespace.name()));
  }

  private static boolean isEmpty(Path namespace) {
    return Files.notExists(namespace.resolve(Entries.FILE));
  }
}
