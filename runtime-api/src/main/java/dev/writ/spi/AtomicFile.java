package dev.writ.spi;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.io.SyncFailedException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;

/** Replaces files so that a reader, or a crash, finds the old content or the new and no mix. */
public final class AtomicFile {
  private AtomicFile() {}

  /** The new content of a file. */
  @FunctionalInterface
  public interface Content<E extends Exception> {
    /** Writes all of the bytes. It may close the stream. */
    void writeTo(OutputStream out) throws IOException, E;
  }

  /**
   * Writes beside the file, and then renames. The file is durable on return, and keeps its
   * permissions if it existed. Missing folders are created.
   *
   * @throws SyncFailedException if <b>the new content is in place</b>, but may not survive a power
   *     cut. After any other exception the file is as it was.
   */
  public static <E extends Exception> void replace(Path file, Content<E> content)
      throws IOException, E {
    boolean exists = Files.exists(file);
    if (exists && !Files.isRegularFile(file)) {
      throw new IOException(
          Files.isDirectory(file) ? "it is a folder" : "it is not a regular file");
    }
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    createFolders(folder);
    Path draft = folder.resolve(".writ-" + UUID.randomUUID() + ".tmp");
    boolean inherits =
        exists && file.getFileSystem().supportedFileAttributeViews().contains("posix");
    try {
      if (inherits) {
        // The file may be private, so nobody else may read its draft.
        Files.createFile(
            draft,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      }
      try (OutputStream out = Files.newOutputStream(draft)) {
        content.writeTo(out);
      }
      try (AsynchronousFileChannel channel = open(draft, StandardOpenOption.WRITE)) {
        if (inherits) {
          Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
        }
        channel.force(true);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    try {
      syncFolder(folder);
    } catch (IOException e) {
      SyncFailedException failure = new SyncFailedException(e.getMessage());
      failure.initCause(e);
      throw failure;
    }
  }

  /** Creates a folder and any missing one above it, so that they survive a power cut. */
  public static void createFolders(Path folder, FileAttribute<?>... attributes) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      createFolders(parent, attributes);
      Files.createDirectories(folder, attributes);
      syncFolder(parent);
    }
  }

  /** Makes the names in a folder survive a power cut, as is needed after a rename. */
  public static void syncFolder(Path folder) throws IOException {
    try (AsynchronousFileChannel channel = open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    } catch (AccessDeniedException e) {
      // Windows cannot open a folder, and journals its changes by itself.
    }
  }

  /** Unlike a FileChannel, this kind of channel is not closed by an interrupt. */
  private static AsynchronousFileChannel open(Path path, OpenOption mode) throws IOException {
    return AsynchronousFileChannel.open(path, mode);
  }
}
