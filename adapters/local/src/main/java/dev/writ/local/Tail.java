package dev.writ.local;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.UnaryOperator;

/** The end of what a process wrote to standard error. */
final class Tail {
  private static final int SHOWN_CHARS = 2000;

  /** Twice the longest secret that is sure to be masked. */
  private static final int KEPT_BYTES = 1 << 17;

  private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
  private boolean dropped;

  /** The text must be masked already: nothing would recognise a secret that the cut has halved. */
  static String of(String masked) {
    String text = masked.strip();
    return text.codePointCount(0, text.length()) <= SHOWN_CHARS
        ? text
        : "…" + text.substring(text.offsetByCodePoints(text.length(), -SHOWN_CHARS));
  }

  /** Reads the stream to its end, and closes it. */
  void fill(InputStream stream) {
    byte[] chunk = new byte[8192];
    try (stream) {
      for (int count = stream.read(chunk); count >= 0; count = stream.read(chunk)) {
        add(chunk, count);
      }
    } catch (IOException expected) {
      // The pipe was closed, and what came before is kept.
    }
  }

  private synchronized void add(byte[] chunk, int count) {
    kept.write(chunk, 0, count);
    if (kept.size() > 2 * KEPT_BYTES) {
      byte[] all = kept.toByteArray();
      kept.reset();
      kept.write(all, all.length - KEPT_BYTES, KEPT_BYTES);
      dropped = true;
    }
  }

  synchronized String text(UnaryOperator<String> mask) {
    String raw = kept.toString(StandardCharsets.UTF_8);
    String masked = mask.apply(raw);
    if (!dropped) {
      return of(masked);
    }
    // What is kept may begin inside a secret. Two cuts far apart agree only after both.
    String later = mask.apply(raw.substring(raw.length() / 2));
    int same = 0;
    while (same < Math.min(masked.length(), later.length())
        && masked.charAt(masked.length() - 1 - same) == later.charAt(later.length() - 1 - same)) {
      same++;
    }
    return of(masked.substring(masked.length() - same));
  }
}
