package dev.writ.local;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Replaces a file so that a reader, or a crash, finds the old content or the new and no mix. */
final class AtomicFile {
  private AtomicFile() {}

  /**
   * Writes beside the file and renames. If this throws, the file is as it was.
   *
   * @return the folders whose entries changed, which are durable after {@link #sync}
   */
  static List<Path> replace(Path file, byte[] bytes) throws IOException {
    boolean exists = Files.exists(file);
    if (exists && !Files.isRegularFile(file)) {
      throw new IOException("it is not a regular file");
    } else if (exists && !Files.isWritable(file)) {
      throw new IOException("it is read-only");
    }
    List<Path> changed = createFolders(requireNonNull(file.getParent()));
    Path draft = file.resolveSibling(".writ-" + UUID.randomUUID() + ".tmp");
    try {
      if (exists && isPosix(file)) {
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(file);
        // Given at creation so that a private file is never readable, and again to undo the umask.
        write(draft, bytes, PosixFilePermissions.asFileAttribute(permissions));
        Files.setPosixFilePermissions(draft, permissions);
      } else {
        write(draft, bytes);
      }
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
    return changed;
  }

  static void sync(List<Path> folders) throws IOException {
    for (Path folder : folders) {
      if (isPosix(folder)) { // Windows cannot open a folder.
        try (FileChannel channel = FileChannel.open(folder)) {
          channel.force(true);
        }
      }
    }
  }

  private static List<Path> createFolders(Path folder) throws IOException {
    List<Path> changed = new ArrayList<>();
    for (Path at = folder; at != null; at = Files.exists(at) ? null : at.getParent()) {
      changed.add(at);
    }
    Files.createDirectories(folder);
    return changed;
  }

  private static void write(Path file, byte[] bytes, FileAttribute<?>... attributes)
      throws IOException {
    var options = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    try (FileChannel channel = FileChannel.open(file, options, attributes)) {
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      while (buffer.hasRemaining()) {
        channel.write(buffer);
      }
      channel.force(true);
    }
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
