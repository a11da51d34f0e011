package dev.writ.testkit;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.replay.Envelope;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where assertions on a recorded run begin.
 *
 * <pre>{@code
 * assertThatReplay("ticket-4711.writ").against(support).isAcceptable().called("refund", 1);
 * }</pre>
 */
public final class WritAssertions {
  private WritAssertions() {}

  /**
   * Reads and verifies an envelope.
   *
   * @throws WritException {@code invalid_envelope} or {@code not_found}
   */
  public static RecordedRun assertThatReplay(Path envelope) {
    return new RecordedRun(Envelope.read(envelope));
  }

  /** Like {@link #assertThatReplay(Path)}, for a class path resource or else a file. */
  public static RecordedRun assertThatReplay(String resource) {
    URL url = Thread.currentThread().getContextClassLoader().getResource(resource);
    if (url == null) {
      return assertThatReplay(Path.of(resource));
    }
    try {
      return url.getProtocol().equals("file")
          ? assertThatReplay(Path.of(url.toURI()))
          : unpack(url);
    } catch (IOException | URISyntaxException e) {
      throw new WritException(ErrorCode.INVALID_ENVELOPE, "Could not read " + url + ": " + e, e);
    }
  }

  /** Envelopes are read from files, and a resource in a jar is none. */
  private static RecordedRun unpack(URL url) throws IOException {
    Path copy = Files.createTempFile("envelope", ".writ");
    try (InputStream in = url.openStream();
        OutputStream out = Files.newOutputStream(copy)) {
      in.transferTo(out);
      return assertThatReplay(copy);
    } finally {
      Files.delete(copy);
    }
  }
}
