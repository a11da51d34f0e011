package dev.writ.spi;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Carries streamed text from the node that makes a call to those that follow its run. The text is
 * no part of the history: it need not be durable, and is kept only for minutes. Thread-safe.
 */
public interface Relay {
  /**
   * Some of the text of one dispatch.
   *
   * @param intent the event that began the dispatch
   * @param offset how much of its text came before
   * @param body opaque, and of the form of an {@linkplain Entry#body() entry's}
   */
  record Piece(Position intent, long offset, String body) {}

  /**
   * Keeps the pieces, but none of a purged run and none whose body lacks the mark of the journal's
   * {@link Keyring}. Purging a run removes its pieces, and setting the keyring removes all.
   */
  void add(List<Piece> pieces);

  /** For each intent its pieces from that offset on, in the order of their offsets. */
  List<Piece> read(Map<Position, Long> offsets);

  /** Removes the pieces that were added at least this long ago. */
  void expire(Duration age);
}
