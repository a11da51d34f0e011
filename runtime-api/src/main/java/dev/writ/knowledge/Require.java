package dev.writ.knowledge;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;

/** Refuses a bad value where it is made. */
final class Require {
  private Require() {}

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  static void that(boolean holds, String message, Object... details) {
    if (!holds) {
      throw new WritException(ErrorCode.INVALID_INPUT, message.formatted(details));
    }
  }

  static int between(int least, int most, String what, int value) {
    that(
        value >= least && value <= most,
        "%s must be from %s to %s, not %s.",
        what,
        least,
        most,
        value);
    return value;
  }

  /** A name must survive a round trip through UTF-8, or two of them could become one. */
  static String name(String what, String name) {
    that(
        !name.isEmpty()
            && name.length() <= 256
            && name.codePoints()
                .noneMatch(
                    c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE),
        "%s has 1 to 256 characters, and no control character or half of a surrogate pair.",
        what);
    return name;
  }
}
