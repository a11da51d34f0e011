package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;

/**
 * Arguments and environment variables. The JVM decodes them by the locale before Writ sees them,
 * and puts U+FFFD in the place of bytes that do not fit.
 */
final class LocaleText {
  private LocaleText() {}

  /** The text, unless some of it was lost. The error does not repeat it, so it may be a secret. */
  static String check(String text, String what, ErrorCode code) {
    if (text.indexOf(0xFFFD) < 0) {
      return text;
    }
    String encoding = System.getProperty("native.encoding");
    throw new WritException(
        code,
        "UTF-8".equals(encoding)
            ? what
                + " is not valid UTF-8, or holds U+FFFD where text was lost. If it comes from a file in another encoding, convert that, as with 'iconv -f WINDOWS-1252 -t UTF-8'."
            : what
                + " has characters that this locale's encoding, "
                + encoding
                + ", lacks. Use a UTF-8 locale, such as LC_ALL=C.UTF-8.");
  }
}
