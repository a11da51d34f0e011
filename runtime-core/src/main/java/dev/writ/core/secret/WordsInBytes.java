package dev.writ.core.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;

/**
 * Masks short values in UTF-8 text. From the first chunk that is no such text, bytes pass as they
 * are. Not thread-safe.
 */
final class WordsInBytes {
  private final WordFilter words;
  private boolean isText = true;

  /** The start of a character that the next chunk completes. */
  private ByteBuffer undecoded = ByteBuffer.allocate(0);

  WordsInBytes(WordFilter words) {
    this.words = words;
  }

  byte[] add(byte[] chunk, boolean last) {
    if (!isText) {
      return chunk;
    }
    undecoded = joined(undecoded, ByteBuffer.wrap(chunk));
    CharBuffer decoded = CharBuffer.allocate(undecoded.remaining());
    boolean malformed = UTF_8.newDecoder().decode(undecoded, decoded, last).isError();
    String text = decoded.flip().toString();
    isText = !malformed && text.indexOf(0) < 0;
    return isText
        ? words.add(text, last).getBytes(UTF_8)
        : joined(UTF_8.encode(words.add("", true)), undecoded.rewind()).array();
  }

  private static ByteBuffer joined(ByteBuffer first, ByteBuffer second) {
    return ByteBuffer.allocate(first.remaining() + second.remaining())
        .put(first)
        .put(second)
        .flip();
  }
}
