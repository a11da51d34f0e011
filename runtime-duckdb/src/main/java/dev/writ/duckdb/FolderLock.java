package dev.writ.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The right to use a store's folder, which the operating system takes back when the process ends.
 *
 * <p>It takes two files, because a POSIX process loses its lock on a file when it closes any
 * descriptor of it, as a refused second opener in the same JVM would. So an opener first takes a
 * shared lock on the holder file. That stops no other process, but the JVM refuses to overlap it,
 * whatever the class loader or the path to the file. Only the one opener that gets past touches the
 * lock file. The holder file is also where the winner says who it is.
 */
final class FolderLock implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FolderLock.class);

  /** The lock lies past the text, because Windows lets nobody write to locked bytes. */
  private static final int TEXT_BYTES = 1024;

  private final Folder folder;
  private final Deque<RandomAccessFile> files = new ArrayDeque<>();

  private FolderLock(Folder folder) {
    this.folder = folder;
  }

  static FolderLock acquire(Folder folder) {
    FolderLock lock = new FolderLock(folder);
    boolean held = false;
    try {
      lock.take();
      held = true;
      return lock;
    } catch (IOException e) {
      throw folder.unusable(e);
    } finally {
      if (!held) {
        lock.close();
      }
    }
  }

  private void take() throws IOException {
    RandomAccessFile holder = open(folder.holder());
    try {
      if (holder.getChannel().tryLock(TEXT_BYTES, 1, true) == null
          || open(folder.lock()).getChannel().tryLock() == null) {
        throw locked("Stop that process or wait for it to end, or use another folder.");
      }
    } catch (OverlappingFileLockException e) {
      throw locked("That is this process: share the open store, or close it first.");
    }
    holder.setLength(0);
    holder.write(describeThisProcess().getBytes(UTF_8));
  }

  private RandomAccessFile open(Path path) throws IOException {
    RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
    files.push(file);
    return file;
  }

  private WritException locked(String advice) throws IOException {
    try (InputStream in = new FileInputStream(folder.holder().toFile())) {
      String holder = new String(in.readNBytes(TEXT_BYTES), UTF_8).strip();
      return new WritException(
          ErrorCode.STORE_LOCKED,
          "The store in %s is held by %s. %s"
              .formatted(
                  folder.path(),
                  holder.isEmpty() ? "a process that is opening it" : holder,
                  advice));
    }
  }

  private static String describeThisProcess() {
    return "process %s (%s, user %s) since %s\n"
        .formatted(
            ProcessHandle.current().pid(),
            program(),
            System.getProperty("user.name"),
            Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }

  /** The main class or jar, without the arguments, which may hold secrets. */
  private static String program() {
    String command = System.getProperty("sun.java.command", "java") + " ";
    String jar = System.getProperty("java.class.path", "");
    String main = command.startsWith(jar + " ") ? jar : command.substring(0, command.indexOf(' '));
    return new File(main).getName();
  }

  /** Closes the lock file first, while the holder file still keeps this JVM away from it. */
  @Override
  public synchronized void close() {
    while (!files.isEmpty()) {
      try {
        files.pop().close();
      } catch (IOException e) {
        LOG.warn("Could not close a lock file in {}", folder.path(), e);
      }
    }
  }
}
