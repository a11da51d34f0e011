package dev.writ.core.envelope;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** Writes a file that somebody asked for. What was there stays until the new one is whole. */
public final class Export {
  private Export() {}

  /** Writes all of a file's bytes, and leaves the stream open. */
  @FunctionalInterface
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /** The words name the content in an error, as "the envelope" does. */
  public static void write(String what, Path file, Content content) {
    Path target = file.toAbsolutePath();
    Path partial = target.resolveSibling("." + UUID.randomUUID() + ".partial");
    try {
      if (Files.isDirectory(target)) {
        throw new IOException("it is a folder");
      }
      Files.createDirectories(requireNonNull(target.getParent()));
      try {
        try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
          content.writeTo(out);
          out.getFD().sync();
        }
        Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    } catch (IOException e) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Could not write " + what + " to " + file + ": " + e.getMessage(),
          e);
    }
  }
}
