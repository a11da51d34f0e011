package dev.writ.core.crypt;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * How every envelope begins: a format's version, a data key's generation and a random salt. The
 * salt gives each envelope a key of its own, so no nonce can repeat however much is written.
 */
final class Header {
  static final int BYTES = 1 + Integer.BYTES + 24;

  private static final byte VERSION = 1;

  private final byte[] bytes;

  private Header(byte[] bytes) {
    this.bytes = bytes;
  }

  static Header fresh(int generation) {
    return new Header(
        ByteBuffer.wrap(Primitives.random(BYTES)).put(VERSION).putInt(generation).array());
  }

  static Optional<Header> of(byte[] envelope) {
    return envelope.length < BYTES || envelope[0] != VERSION
        ? Optional.empty()
        : Optional.of(new Header(Arrays.copyOf(envelope, BYTES)));
  }

  int generation() {
    return ByteBuffer.wrap(bytes).getInt(1);
  }

  byte[] followedBy(byte[] rest) {
    return ByteBuffer.allocate(BYTES + rest.length).put(bytes).put(rest).array();
  }

  /** The key of this envelope alone, which thereby authenticates the header. */
  byte[] keyUnder(byte[] parent) {
    return Primitives.derive(parent, bytes);
  }

  byte[] seal(byte[] parent, byte[] bound, byte[] plain) {
    return followedBy(Primitives.encrypt(keyUnder(parent), 0, bound, plain));
  }

  /** Empty unless the envelope was sealed under that key, and bound to those bytes. */
  static Optional<byte[]> open(byte[] parent, byte[] bound, byte[] envelope) {
    return of(envelope)
        .flatMap(
            header -> {
              byte[] sealed = Arrays.copyOfRange(envelope, BYTES, envelope.length);
              return Primitives.decrypt(header.keyUnder(parent), 0, bound, sealed);
            });
  }
}
