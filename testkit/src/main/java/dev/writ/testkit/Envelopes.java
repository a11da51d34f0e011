package dev.writ.testkit;

import dev.writ.flow.Limits;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Envelopes are read from files. This makes one of what is not in a file. */
final class Envelopes {
  private Envelopes() {}

  @FunctionalInterface
  interface Source {
    void writeTo(Path file) throws IOException;
  }

  static Envelope of(Run run, Limits limits) {
    return from(run::export, limits);
  }

  /** The file is in a folder that only this user can read, and is gone on return. */
  static Envelope from(Source source, Limits limits) {
    try {
      Path folder = Files.createTempDirectory("writ");
      Path file = folder.resolve("run.writ");
      try {
        source.writeTo(file);
        return Envelope.read(file, limits);
      } finally {
        Files.deleteIfExists(file);
        Files.delete(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
