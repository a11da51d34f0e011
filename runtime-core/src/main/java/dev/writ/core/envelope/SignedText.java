package dev.writ.core.envelope;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.internal.Digests;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Optional;

/**
 * What a signature covers: the bytes of every line, each ended by a line feed, with the last line
 * lacking only the signature itself. Ed25519 needs its whole message at once, so it signs their
 * digest, after words that keep the signature from serving for anything else.
 */
final class SignedText {
  private static final String KEY = "key";
  private static final String SIGNATURE = "signature";

  /** Both members are far shorter, and a parser of keys should see nothing long. */
  private static final int MAX_CHARACTERS = 128;

  private final MessageDigest lines = Digests.sha256();

  /** Takes in the next line, and returns it with its end. */
  String add(String line) {
    String ended = line + "\n";
    lines.update(ended.getBytes(StandardCharsets.UTF_8));
    return ended;
  }

  /** The last line with the key and its signature. */
  JsonObject sign(JsonObject trailer, SigningKey key) {
    JsonObject named = trailer.with(KEY, encode(key.publicKey().der()));
    return named.with(SIGNATURE, encode(key.sign(message(named))));
  }

  static JsonObject unsigned(JsonObject trailer) {
    return trailer.with(KEY, null).with(SIGNATURE, null);
  }

  /**
   * Checks the last line's signature if it has any part of one, and gives the key's fingerprint.
   */
  Optional<String> verify(JsonObject trailer) {
    if (trailer.equals(unsigned(trailer))) {
      return Optional.empty();
    }
    byte[] message = message(trailer.with(SIGNATURE, null));
    VerifyingKey key = decode(trailer, KEY).flatMap(VerifyingKey::decode).orElse(null);
    byte[] signature = decode(trailer, SIGNATURE).orElse(null);
    if (key == null || signature == null || !key.hasSigned(message, signature)) {
      throw new WritException(
          ErrorCode.INVALID_ENVELOPE,
          "The signature does not fit: the envelope was changed after it was signed.");
    }
    return Optional.of(key.fingerprint());
  }

  private byte[] message(JsonObject trailer) {
    add(trailer.toString());
    return ("writ envelope " + Digests.ofHash(lines.digest())).getBytes(StandardCharsets.UTF_8);
  }

  private static String encode(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  /** Base64 has spare bits, so only the one way to write the bytes is taken. */
  private static Optional<byte[]> decode(JsonObject trailer, String member) {
    if (!(trailer.members().get(member) instanceof JsonString text)
        || text.value().length() > MAX_CHARACTERS) {
      return Optional.empty();
    }
    try {
      return Optional.of(Base64.getDecoder().decode(text.value()))
          .filter(bytes -> encode(bytes).equals(text.value()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
