package dev.writ.internal;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Not API. How digests are made and spelt. */
public final class Digests {
  public static final Pattern PATTERN = Pattern.compile("sha256:[0-9a-f]{64}");

  private Digests() {}

  /** The digest of a text in UTF-8. */
  public static String of(String text) {
    return ofHash(sha256().digest(text.getBytes(StandardCharsets.UTF_8)));
  }

  /** A hash as it is written. */
  public static String ofHash(byte[] hash) {
    return "sha256:" + HexFormat.of().formatHex(hash);
  }

  /** A new instance of the algorithm. */
  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has SHA-256", e);
    }
  }
}
