package dev.writ.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;

/** A buffer that grows, for the numbers, times and texts of {@link Records}. Not thread-safe. */
final class Encoder {
  private ByteBuffer out;

  Encoder(int expectedBytes) {
    out = ByteBuffer.allocate(expectedBytes);
  }

  Encoder flag(boolean value) {
    room(1).put((byte) (value ? 1 : 0));
    return this;
  }

  Encoder count(int value) {
    room(Integer.BYTES).putInt(value);
    return this;
  }

  Encoder number(long value) {
    room(Long.BYTES).putLong(value);
    return this;
  }

  Encoder time(Instant time) {
    return number(time.toEpochMilli());
  }

  Encoder text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
    return this;
  }

  int size() {
    return out.position();
  }

  /** What has been written, without a copy. It is valid until the next write. */
  ByteBuffer view() {
    return out.slice(0, size());
  }

  byte[] toArray() {
    return Arrays.copyOf(out.array(), size());
  }

  void clear() {
    out.clear();
  }

  private ByteBuffer room(int bytes) {
    if (out.remaining() < bytes) {
      int needed = Math.addExact(size(), bytes);
      out = ByteBuffer.allocate(Math.max(needed, 2 * out.capacity())).put(out.flip());
    }
    return out;
  }
}
