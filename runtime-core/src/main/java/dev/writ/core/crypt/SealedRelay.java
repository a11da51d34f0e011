package dev.writ.core.crypt;

import dev.writ.spi.Position;
import dev.writ.spi.Relay;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Encrypts each piece of streamed text, bound to its tenant, its run and its place. */
record SealedRelay(Relay raw, Keys keys) implements Relay {
  private static final String PURPOSE = "streamed text";

  @Override
  public void add(List<Piece> pieces) {
    raw.add(pieces.stream().map(this::seal).toList());
  }

  /** A piece that these keys cannot open is left out, like one that has expired. */
  @Override
  public List<Piece> read(Map<Position, Long> offsets) {
    return raw.read(offsets).stream().flatMap(piece -> open(piece).stream()).toList();
  }

  @Override
  public void expire(Duration age) {
    raw.expire(age);
  }

  private Piece seal(Piece piece) {
    byte[] envelope =
        Header.fresh(keys.current())
            .seal(key(piece), place(piece), piece.body().getBytes(StandardCharsets.UTF_8));
    return new Piece(
        piece.intent(), piece.offset(), keys.mark() + Base64.getEncoder().encodeToString(envelope));
  }

  private Optional<Piece> open(Piece piece) {
    return Optional.of(piece.body())
        .filter(body -> body.startsWith(keys.mark()))
        .flatMap(body -> Keys.decode(body.substring(keys.mark().length())))
        .flatMap(envelope -> Header.open(key(piece), place(piece), envelope))
        .map(
            plain ->
                new Piece(
                    piece.intent(), piece.offset(), new String(plain, StandardCharsets.UTF_8)));
  }

  private byte[] key(Piece piece) {
    return keys.keyFor(keys.current(), piece.intent().tenant(), PURPOSE);
  }

  private static byte[] place(Piece piece) {
    return Primitives.label(
        piece.intent().run().value(),
        String.valueOf(piece.intent().sequence()),
        String.valueOf(piece.offset()));
  }
}
