package dev.writ.internal;

import java.util.regex.Pattern;

/** Not API. How the digest that names an artifact is spelt. */
public final class Digests {
  public static final Pattern PATTERN = Pattern.compile("sha256:[0-9a-f]{64}");

  private Digests() {}
}
