package dev.writ.testkit.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** What a file gives away, for the tests that search a store for planted text. */
public final class RawBytes {
  /** A DuckDB file is its headers and then blocks, each of which begins with a checksum. */
  private static final int HEADERS = 3 * 4096;

  private static final int BLOCK = 256 * 1024;

  private RawBytes() {}

  /**
   * The file's bytes, and then all that inflates from each zlib header among them, as Latin-1. It
   * makes no difference whether a stream is still in use, or whole.
   */
  public static String of(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    String raw = new String(bytes, ISO_8859_1);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int at = 0; at + 1 < bytes.length; at++) {
      if (bytes[at] == 0x78 && (0x7800 + (bytes[at + 1] & 0xFF)) % 31 == 0) {
        inflate(bytes, at, false, out);
        if (at >= HEADERS && raw.startsWith("DUCK", 8)) {
          inflate(bytes, at, true, out);
        }
      }
    }
    return raw + out.toString(ISO_8859_1);
  }

  /** DuckDB chains the blocks of a long value: each ends with the number of the next. */
  private static void inflate(byte[] bytes, int from, boolean chained, ByteArrayOutputStream out) {
    Inflater inflater = new Inflater();
    ByteBuffer piece = ByteBuffer.allocate(4096);
    try {
      for (long at = from; at >= HEADERS || at == from; ) {
        long link = HEADERS + ((at - HEADERS) / BLOCK + 1) * BLOCK - Long.BYTES;
        long end = chained ? Math.min(link, bytes.length) : bytes.length;
        if (at >= end) {
          return;
        }
        inflater.setInput(bytes, (int) at, (int) (end - at));
        while (inflater.inflate(piece) > 0) {
          out.write(piece.array(), 0, piece.position());
          piece.clear();
        }
        if (inflater.finished()
            || inflater.needsDictionary()
            || end + Long.BYTES > bytes.length
            || inflater.getBytesRead() > bytes.length) {
          return;
        }
        long next = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong((int) end);
        at = HEADERS + next * BLOCK + Long.BYTES;
      }
    } catch (DataFormatException e) {
      out.write(piece.array(), 0, piece.position()); // What came before the damage counts.
    } finally {
      inflater.end();
    }
  }
}
