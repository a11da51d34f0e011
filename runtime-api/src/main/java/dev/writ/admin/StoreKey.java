package dev.writ.admin;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Secret;
import dev.writ.spi.TextFile;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Function;

/**
 * A reference to the key of an encrypted store: 32 random bytes in base64. The value is read when
 * it is needed, and never kept here. Immutable.
 */
public final class StoreKey {
  private static final int BYTES = 32;
  private static final int MAX_FILE_BYTES = 1024;

  private final Secret reference;
  private final Function<Secret, Optional<String>> resolver;

  private StoreKey(Secret reference, Function<Secret, Optional<String>> resolver) {
    this.reference = reference;
    this.resolver = resolver;
  }

  /** The key in an environment variable or a file. */
  public static StoreKey of(Secret reference) {
    return switch (reference.source()) {
      case "env" -> of(reference, env -> Optional.ofNullable(System.getenv(env.name().asText())));
      case "file" -> of(reference, file -> read(Path.of(file.name().asText())));
      default ->
          throw new WritException(
              ErrorCode.INVALID_USE,
              "A key from the source '"
                  + reference.source()
                  + "' needs a resolver. Use StoreKey.of(reference, resolver).");
    };
  }

  /** The key that a function finds, as in a vault. What it throws must not hold the value. */
  public static StoreKey of(Secret reference, Function<Secret, Optional<String>> resolver) {
    return new StoreKey(
        requireNonNull(reference, "reference"), requireNonNull(resolver, "resolver"));
  }

  /** The text of a new, random key. <b>Nothing can be recovered without it.</b> */
  public static String generate() {
    byte[] key = new byte[BYTES];
    new SecureRandom().nextBytes(key);
    return Base64.getEncoder().encodeToString(key);
  }

  private static Optional<String> read(Path file) {
    return Optional.of(TextFile.read(file, MAX_FILE_BYTES, ErrorCode.STORE_KEY));
  }

  byte[] resolve() {
    String text;
    try {
      text = resolver.apply(reference).orElse("").strip();
    } catch (RuntimeException e) {
      throw refused("cannot be read: " + e.getMessage());
    }
    if (text.isEmpty()) {
      throw refused("is missing or empty. Set it, and try again.");
    } else if (!text.matches("[A-Za-z0-9+/]{43}=?")) {
      throw refused("is not 32 bytes in base64, as 'openssl rand -base64 32' prints them.");
    }
    return Base64.getDecoder().decode(text);
  }

  private WritException refused(String why) {
    return new WritException(ErrorCode.STORE_KEY, "The store's key " + reference + " " + why);
  }

  /** The reference, never the value. */
  @Override
  public String toString() {
    return reference.toString();
  }
}
