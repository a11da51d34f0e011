package dev.writ.retrieval;

import dev.writ.json.Json;
import dev.writ.spi.AtomicFile;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.zip.CRC32C;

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
    if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      AtomicFile.createFolders(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      AtomicFile.createFolders(folder);
    }
  }
}
