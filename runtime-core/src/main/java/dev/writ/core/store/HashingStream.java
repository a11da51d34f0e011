package dev.writ.core.store;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Digests;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/** Hashes and counts the bytes that are read through it, skipped ones included. */
public class HashingStream extends InputStream {
  private final InputStream source;
  private final MessageDigest hash = Digests.sha256();
  private long size;
  private @Nullable String digest;

  public HashingStream(InputStream source) {
    this.source = source;
  }

  /** The bytes of an artifact, which throw {@code store_corrupt} in place of a wrong end. */
  public static InputStream checking(InputStream bytes, String expected, String advice) {
    return new HashingStream(bytes) {
      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        if (count < 0 && !digest().equals(expected)) {
          throw new WritException(
              ErrorCode.STORE_CORRUPT, "Artifact " + expected + " is damaged. " + advice);
        }
        return count;
      }
    };
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count = source.read(buffer, offset, length);
    if (count > 0) {
      hash.update(buffer, offset, count);
      size += count;
    }
    return count;
  }

  public long size() {
    return size;
  }

  /** The digest of what has been read. Nothing may be read afterwards. */
  public String digest() {
    if (digest == null) {
      digest = Digests.ofHash(hash.digest());
    }
    return digest;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
