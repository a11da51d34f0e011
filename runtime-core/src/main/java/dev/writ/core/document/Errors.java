package dev.writ.core.document;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;

/** The exceptions for a declaration that is wrong. Each takes a format and its arguments. */
@SuppressWarnings("AnnotateFormatMethod") // The core does not depend on Error Prone's annotations.
public final class Errors {
  private Errors() {}

  /** For a mistake in the host's Java code. */
  public static WritException misuse(String format, Object... arguments) {
    return new WritException(ErrorCode.INVALID_USE, format.formatted(arguments));
  }

  /** For a mistake in a manifest. */
  public static WritException invalidManifest(String format, Object... arguments) {
    return new WritException(ErrorCode.INVALID_MANIFEST, format.formatted(arguments));
  }
}
