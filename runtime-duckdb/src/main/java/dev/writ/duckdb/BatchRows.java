package dev.writ.duckdb;

import dev.writ.error.WritException;
import dev.writ.spi.Entry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.InflaterInputStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * Packs entries into the rows of {@code writ_batches}, and unpacks them. A row has entries that
 * follow on in one run. Its blob is their size in four bytes, and then a zlib stream of them as
 * {@link Records} encodes them. Not thread-safe.
 */
final class BatchRows implements AutoCloseable {
  /** A row ends with the entry that takes it past this size. */
  private static final int ROW_BYTES = 1 << 20;

  /** The appender keeps its rows in memory until it is flushed. */
  private static final int UNFLUSHED_BYTES = 16 << 20;

  private final DuckDBAppender rows;
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED);
  private final Encoder entries = new Encoder(1 << 14);
  private byte[] blob = new byte[1 << 12];
  private String run = "";
  private long first;
  private long next;
  private long unflushed;

  BatchRows(DuckDBConnection connection) throws SQLException {
    rows = connection.createAppender("writ_batches");
  }

  /** Adds an entry to the run with this key. It is stored by the next flush at the latest. */
  void add(String key, Entry entry) throws SQLException {
    if (!key.equals(run) || entry.sequence() != next || entries.size() >= ROW_BYTES) {
      endRow();
    }
    if (entries.size() == 0) {
      run = key;
      first = entry.sequence();
    }
    next = entry.sequence() + 1;
    Records.put(entries, entry);
  }

  void flush() throws SQLException {
    endRow();
    rows.flush();
  }

  private void endRow() throws SQLException {
    if (entries.size() == 0) {
      return;
    }
    byte[] packed = pack();
    rows.beginRow().append(run).append(first).append(packed).endRow();
    entries.clear();
    unflushed += packed.length;
    if (unflushed >= UNFLUSHED_BYTES) {
      rows.flush();
      unflushed = 0;
    }
  }

  private byte[] pack() {
    ByteBuffer.wrap(blob).putInt(entries.size());
    deflater.reset();
    deflater.setInput(entries.view());
    deflater.finish();
    int length = Integer.BYTES;
    while (!deflater.finished()) {
      if (length == blob.length) {
        blob = Arrays.copyOf(blob, 2 * length);
      }
      length += deflater.deflate(blob, length, blob.length - length);
    }
    return Arrays.copyOf(blob, length);
  }

  /**
   * The entries of a row, or none if it is damaged. Memory is taken only as the stream yields
   * bytes, and for no more than the stated size, so damage to either is bounded by the other.
   */
  static List<Entry> unpack(long first, byte[] blob) {
    try (InputStream stream =
        new InflaterInputStream(new ByteArrayInputStream(blob, Integer.BYTES, blob.length))) {
      int size = ByteBuffer.wrap(blob).getInt();
      ByteBuffer in = ByteBuffer.wrap(stream.readNBytes(size));
      // Reading to the end verifies the checksum.
      if (in.remaining() != size || stream.read() != -1) {
        return List.of();
      }
      List<Entry> found = new ArrayList<>();
      while (in.hasRemaining()) {
        found.add(Records.entry(in, first + found.size()));
      }
      return found;
    } catch (IOException
        | BufferUnderflowException
        | IndexOutOfBoundsException
        | IllegalArgumentException
        | WritException e) {
      return List.of();
    }
  }

  /** Hides a failure to store rows, so {@link #flush} comes first. */
  @Override
  public void close() throws SQLException {
    deflater.end();
    rows.close();
  }
}
