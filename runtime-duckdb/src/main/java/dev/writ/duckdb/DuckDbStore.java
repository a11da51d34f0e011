package dev.writ.duckdb;

import dev.writ.admin.Admin;
import dev.writ.admin.Copy;
import dev.writ.error.WritException;
import dev.writ.run.Tenant;
import dev.writ.spi.ArtifactStore;
import dev.writ.spi.Journal;
import dev.writ.spi.Store;
import dev.writ.spi.StoredArtifact;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Keeps runs in one folder: the journal in a DuckDB file and artifacts as plain files. Whatever it
 * has acknowledged survives the death of the process. Thread-safe.
 *
 * <p>A folder can be open only once at a time. <b>While it is, this JVM must not open or copy its
 * files by other means</b>: on POSIX systems, closing a file drops the process's lock on it.
 */
public final class DuckDbStore implements Store {
  private final FolderLock lock;
  private final DuckDbJournal journal;
  private final ArtifactStore artifacts;

  private DuckDbStore(FolderLock lock, DuckDbJournal journal, ArtifactStore files) {
    this.lock = lock;
    this.journal = journal;
    this.artifacts = new WhileOpen(journal, files);
  }

  /**
   * Opens the store in a folder. It creates the folder and the store if need be, and migrates a
   * store of an earlier format. A store that is refused is left as it was.
   *
   * @throws WritException {@code store_locked} if it is open already, here or in another process;
   *     {@code store_too_new} if a later version of Writ wrote it; {@code store_corrupt} if it is
   *     damaged; {@code store_failed} if the folder or DuckDB's native library is unusable
   */
  public static DuckDbStore open(Path folder) {
    return open(Folder.prepare(folder), unused -> {});
  }

  static DuckDbStore open(Folder home, Consumer<Folder> onceLocked) {
    ArtifactStore files = ArtifactStore.inFolder(home.artifacts());
    FolderLock lock = FolderLock.acquire(home);
    try {
      onceLocked.accept(home);
      return new DuckDbStore(lock, new DuckDbJournal(Database.open(home)), files);
    } catch (RuntimeException | Error e) {
      lock.close();
      throw e;
    }
  }

  /**
   * Copies a store of any kind, also while it is in use, to a new store in a folder: a backup, or
   * the restoring of one. It needs no key. The copy's unfinished runs are {@linkplain
   * Store#generation held}. The folder appears only when the copy is whole. An attempt that fails
   * leaves nothing, and one that is killed leaves {@code FOLDER.writ-partial} for the next to
   * clear.
   *
   * @throws WritException {@code invalid_use} if the folder is not empty, and as {@link
   *     Admin#copyTo} does
   */
  public static Copy copy(Store source, Path folder) {
    return copy(source, folder, unused -> {});
  }

  /**
   * Like {@link #copy(Store, Path)}, with more in the folder before it appears.
   *
   * @param more adds what is kept beside the store, such as long-term memory, to the folder that it
   *     is given
   */
  public static Copy copy(Store source, Path folder, Consumer<Path> more) {
    return Backup.copy(source, folder, more);
  }

  /**
   * Moves a store of any kind to a new store in a folder, as {@link Admin#moveTo(Store)} does. It
   * needs no key. The folder appears only when the move is complete. <b>If this is cut short, call
   * it again with the same folder.</b>
   *
   * @throws WritException {@code invalid_use} if the folder is not empty, and as {@link
   *     Admin#moveTo(Store)} does
   */
  public static Copy move(Store source, Path folder) {
    return move(source, folder, unused -> {});
  }

  /**
   * Like {@link #move(Store, Path)}, with more in the folder before it appears.
   *
   * @param more adds what is kept beside the store, such as long-term memory, to the folder that it
   *     is given
   */
  public static Copy move(Store source, Path folder, Consumer<Path> more) {
    return Backup.move(source, folder, more);
  }

  /** Whether the folder holds a store, sound or not. This creates, locks and loads nothing. */
  public static boolean exists(Path folder) {
    Folder home = new Folder(folder);
    return Files.exists(home.database()) || home.hasLog();
  }

  @Override
  public Journal journal() {
    return journal;
  }

  @Override
  public ArtifactStore artifacts() {
    return artifacts;
  }

  /** Always true: the operating system holds the folder's lock until the process ends. */
  @Override
  public boolean isExclusive() {
    return true;
  }

  /**
   * Waits for the appends and reads under way, drains the commit log, checkpoints and releases the
   * folder. Later use of the journal or the artifacts fails with {@code closed}. Closing twice is
   * harmless.
   */
  @Override
  public void close() {
    try {
      journal.close();
    } finally {
      lock.close();
    }
  }

  /** Keeps a closed store's hands off a folder that may have a new holder. */
  private record WhileOpen(DuckDbJournal journal, ArtifactStore files) implements ArtifactStore {
    @Override
    public String put(Tenant tenant, InputStream content) {
      journal.checkOpen();
      return files.put(tenant, content);
    }

    @Override
    public InputStream open(Tenant tenant, String digest) {
      journal.checkOpen();
      return files.open(tenant, digest);
    }

    @Override
    public void put(Tenant tenant, InputStream content, Supplier<String> address) {
      journal.checkOpen();
      files.put(tenant, content, address);
    }

    @Override
    public void forEach(Consumer<StoredArtifact> visitor) {
      journal.checkOpen();
      files.forEach(visitor);
    }

    @Override
    public boolean delete(StoredArtifact listed) {
      journal.checkOpen();
      return files.delete(listed);
    }

    @Override
    public void sweep(Instant idleSince) {
      journal.checkOpen();
      files.sweep(idleSince);
    }
  }
}
