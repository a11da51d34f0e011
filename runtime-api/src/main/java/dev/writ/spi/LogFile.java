package dev.writ.spi;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * A file of checksummed records, on which a store can build a log. Not thread-safe. An interrupt
 * does not close it, as it would a {@code FileChannel}.
 *
 * <pre>
 * frame = length:4 checksum:4 guard:4 record
 * </pre>
 *
 * Numbers are big-endian. The checksum is the CRC-32C of the record, and the guard that of the
 * eight bytes before it, so a damaged length cannot pass for a write that was cut short.
 */
public final class LogFile implements Closeable {
  /** How many bytes come before each record. */
  public static final int OVERHEAD = 3 * Integer.BYTES;

  private static final int GUARDED = 2 * Integer.BYTES;

  private final RandomAccessFile bytes;
  private final AsynchronousFileChannel syncs;

  private LogFile(RandomAccessFile bytes, AsynchronousFileChannel syncs) {
    this.bytes = bytes;
    this.syncs = syncs;
  }

  /** Opens the file, and creates it if need be. Making a new name durable is up to the caller. */
  public static LogFile open(Path path) throws IOException {
    RandomAccessFile bytes = new RandomAccessFile(path.toFile(), "rw");
    try {
      return new LogFile(bytes, AsynchronousFileChannel.open(path, StandardOpenOption.WRITE));
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  /** Writes a frame at that offset, and returns its size. It is durable after a {@link #sync}. */
  public int write(long offset, byte[] record) throws IOException {
    ByteBuffer frame = ByteBuffer.allocate(OVERHEAD + record.length);
    frame.putInt(record.length).putInt(checksum(record, record.length));
    frame.putInt(checksum(frame.array(), GUARDED)).put(record);
    bytes.seek(offset);
    bytes.write(frame.array());
    return frame.capacity();
  }

  /**
   * The record of a frame that {@link #write} put there.
   *
   * @throws StreamCorruptedException if it is damaged
   */
  public byte[] read(long offset, int size) throws IOException {
    byte[] frame = new byte[size];
    bytes.seek(offset);
    bytes.readFully(frame);
    return next(new ByteArrayInputStream(frame)).orElseThrow(StreamCorruptedException::new);
  }

  /**
   * Reads the record whose frame begins here. There is none at the end of the file, nor where a
   * crash left part of a frame, or only zeros in its place.
   *
   * @throws StreamCorruptedException if the bytes are anything else
   */
  public static Optional<byte[]> next(InputStream in) throws IOException {
    byte[] head = in.readNBytes(OVERHEAD);
    if (head.length < OVERHEAD || (Arrays.equals(head, new byte[OVERHEAD]) && onlyZeros(in))) {
      return Optional.empty();
    }
    ByteBuffer fields = ByteBuffer.wrap(head);
    int length = fields.getInt();
    if (length < 0 || fields.getInt(GUARDED) != checksum(head, GUARDED)) {
      throw new StreamCorruptedException("The length of a record is damaged");
    }
    byte[] record = in.readNBytes(length);
    if (record.length < length) {
      return Optional.empty();
    } else if (fields.getInt() != checksum(record, length)) {
      throw new StreamCorruptedException("A record is damaged");
    }
    return Optional.of(record);
  }

  private static boolean onlyZeros(InputStream in) throws IOException {
    int next = in.read();
    while (next == 0) {
      next = in.read();
    }
    return next < 0;
  }

  private static int checksum(byte[] content, int length) {
    CRC32C sum = new CRC32C();
    sum.update(content, 0, length);
    return (int) sum.getValue();
  }

  /** Drops all that lies past that offset. */
  public void truncate(long offset) throws IOException {
    bytes.setLength(offset);
  }

  /**
   * Makes the file's content and length durable. If this throws, nobody knows what the disk has.
   */
  public void sync() throws IOException {
    syncs.force(false);
  }

  @Override
  public void close() throws IOException {
    try (syncs) {
      bytes.close();
    }
  }
}
