package dev.writ.retrieval;

import dev.writ.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.zip.CRC32C;
import org.apache.lucene.util.IOUtils;

/** What the files of memory and of vectors have in common. */
final class Disk {
  private Disk() {}

  /** A file name for any text, which is safe on a file system that ignores case. */
  static String nameOf(String text) {
    return Json.from(text).digest().substring("sha256:".length());
  }

  static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }

  /** Creates each missing folder durably, and for its owner alone. */
  static void createFolder(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent == null || Files.isDirectory(folder)) {
      return;
    }
    createFolder(parent);
    if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(folder);
    }
    IOUtils.fsync(parent, true);
  }
}
