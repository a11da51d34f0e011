package dev.writ.core.envelope;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.spi.AtomicFile;
import java.io.IOException;
import java.nio.file.Path;

/** Writes a file that somebody asked for. What was there stays until the new one is whole. */
public final class Export {
  private Export() {}

  /** The words name the content in an error, as "the envelope" does. */
  public static void write(String what, Path file, AtomicFile.Content<IOException> content) {
    try {
      AtomicFile.replace(file, content);
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Could not write " + what + " to " + file + ": " + e.getMessage(),
          e);
    }
  }
}
