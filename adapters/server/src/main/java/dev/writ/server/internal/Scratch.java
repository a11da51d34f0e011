package dev.writ.server.internal;

import dev.writ.flow.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file for the length of one request, in a folder that only this user can read. */
public final class Scratch implements AutoCloseable {
  /** The highest limits that a host can set. */
  public static final Limits ANY_RUN =
      Limits.defaults()
          .manifestBytes(1 << 28)
          .payloadBytes(1 << 28)
          .nesting(200)
          .steps(Integer.MAX_VALUE)
          .concurrency(Integer.MAX_VALUE);

  private final Path folder;

  public Scratch() throws IOException {
    folder = Files.createTempDirectory("writ");
  }

  public Path file() {
    return folder.resolve("content");
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(file());
    Files.delete(folder);
  }
}
