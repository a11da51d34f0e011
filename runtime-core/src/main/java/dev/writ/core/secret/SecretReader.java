package dev.writ.core.secret;

import static java.util.Objects.requireNonNull;

import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Secret;
import dev.writ.policy.SecretSource;
import dev.writ.spi.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Reads secrets from their sources. It keeps a value only to mask it: each use asks the source
 * again, so a token can be rotated. Thread-safe.
 */
public class SecretReader {
  private static final int MAX_BYTES = 1 << 16;

  private final Catalog catalog;
  private final AtomicReference<Masker> masker = new AtomicReference<>(Masker.NONE);

  public SecretReader(Catalog catalog) {
    this.catalog = catalog;
  }

  public Masker masker() {
    return requireNonNull(masker.get());
  }

  /**
   * The secret's value now, which is masked from here on.
   *
   * @throws WritException {@code denied} or {@code secret_missing}
   */
  public String resolve(Secret secret, Authority authority) {
    if (!authority.allows(secret)) {
      throw new WritException(
          ErrorCode.DENIED,
          "The secret %s is not granted. Add '%s' to 'secrets' in the manifest's policy, and in the host's if it has one."
              .formatted(secret, secret));
    }
    Optional<String> value;
    try {
      Optional<SecretSource> source =
          catalog.named(SecretSource.class, SecretSource::name, secret.source());
      value =
          source.isPresent() ? source.get().resolve(secret, authority) : builtIn(secret, authority);
    } catch (Exception | Error e) {
      throw missing(secret, "cannot be read: " + masker().mask(String.valueOf(e.getMessage())));
    }
    String text = value.orElse("");
    if (text.isBlank()) {
      throw missing(secret, "is missing or empty. Set it, and try again.");
    }
    masker.updateAndGet(known -> known.with(text).with(text.strip()));
    return text;
  }

  private static WritException missing(Secret secret, String how) {
    return new WritException(ErrorCode.SECRET_MISSING, "The secret " + secret + " " + how);
  }

  private static Optional<String> builtIn(Secret secret, Authority authority) throws IOException {
    if (secret.source().equals("env")) {
      return Optional.ofNullable(System.getenv(secret.name().asText()));
    } else if (!secret.source().equals("file")) {
      throw new IOException("no source named '" + secret.source() + "' is registered.");
    }
    Path given = Path.of(secret.name().asText());
    if (!given.isAbsolute() && authority.workspace().isEmpty()) {
      throw new IOException("the path is relative, and the run has no workspace.");
    }
    Path file = given.isAbsolute() ? given : authority.workspace().orElseThrow().resolve(given);
    if (!Files.isRegularFile(file)) {
      return Optional.empty();
    } else if (Files.size(file) > MAX_BYTES) {
      throw new IOException("the file is larger than 64 KiB.");
    }
    String text = TextFile.read(file, MAX_BYTES, ErrorCode.SECRET_MISSING);
    // Editors leave blank lines around a token, and Windows' echo leaves a space after it.
    List<String> filled = text.lines().filter(line -> !line.isBlank()).toList();
    return Optional.of(
        filled.size() == 1 ? filled.get(0).stripTrailing() : text.replaceFirst("\\r?\\n\\z", ""));
  }
}
