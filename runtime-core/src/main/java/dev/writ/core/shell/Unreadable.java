package dev.writ.core.shell;

/** Shell text that is malformed or too large to follow. It never leaves this package. */
final class Unreadable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Unreadable(String why) {
    super(why, null, false, false);
  }
}
