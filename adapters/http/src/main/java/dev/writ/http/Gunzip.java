package dev.writ.http;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses a body, reading nothing until asked. Jetty 12.1's own decoder is not used because it
 * spins for ever, deaf to interrupts, on a complete reply that holds half a gzip stream.
 */
final class Gunzip extends BlockStream {
  private final Source source;
  private @Nullable InputStream plain;

  Gunzip(InputStream compressed) {
    source = new Source(compressed);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int read;
    try {
      if (plain == null) {
        plain = new GZIPInputStream(source, 8192);
      }
      read = plain.read(buffer, offset, length);
    } catch (EOFException e) {
      if (source.begun) {
        throw e;
      }
      read = -1; // The answer to a HEAD names an encoding but has no body.
    }
    if (read < 0 && source.failure != null) {
      throw source.failure;
    }
    return read;
  }

  /** Between two members of a gzip stream, the JDK would take a pause or a failure for the end. */
  private static final class Source extends BlockStream {
    private final InputStream compressed;
    private boolean begun;
    private @Nullable IOException failure;

    Source(InputStream compressed) {
      this.compressed = compressed;
    }

    @Override
    public int available() {
      return 1;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      try {
        int read = compressed.read(buffer, offset, length);
        begun |= read > 0;
        return read;
      } catch (IOException e) {
        failure = e;
        throw e;
      }
    }
  }
}
