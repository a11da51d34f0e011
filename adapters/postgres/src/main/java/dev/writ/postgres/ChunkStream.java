package dev.writ.postgres;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * An artifact's bytes, fetched as they are read. Their hash is checked before their end is
 * reported.
 */
final class ChunkStream extends InputStream {
  static final String HASHED = "sha256:";

  private final String address;
  private final long size;
  private final LongFunction<Optional<byte[]>> chunkAt;
  private final MessageDigest hash = sha256();
  private ByteBuffer chunk = ByteBuffer.allocate(0);
  private long fetched;
  private boolean verified;

  ChunkStream(String address, long size, LongFunction<Optional<byte[]>> chunkAt) {
    this.address = address;
    this.size = size;
    this.chunkAt = chunkAt;
  }

  static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }

  static String address(MessageDigest hash) {
    return HASHED + HexFormat.of().formatHex(hash.digest());
  }

  @Override
  public int read() {
    return fill() ? Byte.toUnsignedInt(chunk.get()) : -1;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, buffer.length);
    if (length == 0) {
      return 0;
    } else if (!fill()) {
      return -1;
    }
    int count = Math.min(length, chunk.remaining());
    chunk.get(buffer, offset, count);
    return count;
  }

  /** Returns false at the end. */
  private boolean fill() {
    if (!chunk.hasRemaining() && fetched < size) {
      byte[] bytes =
          chunkAt
              .apply(fetched)
              .filter(found -> found.length > 0)
              .orElseThrow(
                  () ->
                      Database.corrupt("artifact " + address + " lacks its bytes from " + fetched));
      hash.update(bytes);
      fetched += bytes.length;
      chunk = ByteBuffer.wrap(bytes);
    }
    if (!chunk.hasRemaining() && !verified) {
      if (address.startsWith(HASHED) && !address(hash).equals(address)) {
        throw Database.corrupt("the bytes of artifact " + address + " have another hash");
      }
      verified = true;
    }
    return chunk.hasRemaining();
  }
}
