package dev.writ.packs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** Small text files that people keep in version control. */
final class TextFiles {
  private TextFiles() {}

  /** Replaces a file, so that a reader sees the old one or the new. */
  static void replace(Path file, String text) throws IOException {
    // Not a temporary file of the JDK's, which only its owner could read.
    Path draft = file.resolveSibling("." + file.getFileName() + "." + UUID.randomUUID());
    try {
      Files.writeString(draft, text, StandardOpenOption.CREATE_NEW);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
