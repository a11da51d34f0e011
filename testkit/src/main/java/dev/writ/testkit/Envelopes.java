package dev.writ.testkit;

import dev.writ.flow.Limits;
import dev.writ.replay.Envelope;
import dev.writ.run.Run;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Makes the envelope of a run on the heap, since a file would be in the clear. */
final class Envelopes {
  private Envelopes() {}

  static Envelope of(Run run, Limits limits) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      run.export(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Envelope.read(new ByteArrayInputStream(bytes.toByteArray()), limits);
  }
}
