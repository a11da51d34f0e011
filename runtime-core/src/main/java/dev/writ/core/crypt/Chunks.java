package dev.writ.core.crypt;

import dev.writ.error.WritException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts or decrypts a stream in chunks, so that an artifact of any size takes little memory.
 *
 * <p>A chunk's number is its nonce. Every chunk is full but the last, which may be empty and is the
 * only one bound to the artifact's address. So chunks cannot be reordered, dropped, added or moved.
 */
abstract class Chunks extends InputStream {
  private static final int PLAIN = 1 << 16;
  private static final int SEALED = PLAIN + Primitives.TAG_BYTES;
  private static final byte[] NOTHING = {};

  private final InputStream source;
  private final int size;
  private ByteArrayInputStream ready;
  private long counter;
  private boolean ended;
  private @Nullable RuntimeException failure;

  private Chunks(InputStream source, int size, byte[] first) {
    this.source = source;
    this.size = size;
    this.ready = new ByteArrayInputStream(first);
  }

  /** The address is asked for once the plaintext has ended. */
  static InputStream sealing(
      InputStream plain, Header header, byte[] parent, Supplier<String> address) {
    byte[] key = header.keyUnder(parent);
    return new Chunks(plain, PLAIN, header.followedBy(NOTHING)) {
      @Override
      byte[] convert(byte[] chunk, long number, boolean last) {
        return Primitives.encrypt(
            key, number, last ? Primitives.label(address.get()) : NOTHING, chunk);
      }
    };
  }

  static InputStream opening(InputStream sealed, byte[] parent, String address, String digest) {
    return new Chunks(sealed, SEALED, NOTHING) {
      private byte[] key = NOTHING;

      @Override
      void begin() throws IOException {
        key = Header.of(sealed.readNBytes(Header.BYTES)).orElseThrow(this::forged).keyUnder(parent);
      }

      @Override
      byte[] convert(byte[] chunk, long number, boolean last) {
        return Primitives.decrypt(key, number, last ? Primitives.label(address) : NOTHING, chunk)
            .orElseThrow(this::forged);
      }

      private WritException forged() {
        return Keys.forged("Artifact " + digest);
      }
    };
  }

  static long plainSize(long sealedSize) {
    long chunks = (sealedSize - Header.BYTES) / SEALED + 1;
    return Math.max(0, sealedSize - Header.BYTES - chunks * Primitives.TAG_BYTES);
  }

  void begin() throws IOException {}

  abstract byte[] convert(byte[] chunk, long number, boolean last);

  @Override
  public int read() throws IOException {
    return ready().read();
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, buffer.length);
    return length == 0 ? 0 : ready().read(buffer, offset, length);
  }

  /** What is left of the current chunk, which is empty only at the end. */
  private InputStream ready() throws IOException {
    if (failure != null) {
      throw failure; // Reading on must not skip the bad chunk.
    }
    try {
      while (ready.available() == 0 && !ended) {
        if (counter == 0) {
          begin();
        }
        byte[] chunk = source.readNBytes(size);
        ended = chunk.length < size;
        ready = new ByteArrayInputStream(convert(chunk, counter++, ended));
      }
      return ready;
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
