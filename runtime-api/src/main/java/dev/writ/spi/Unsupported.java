package dev.writ.spi;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;

/** The answer of a store that only runs flows, when it is asked to do more. */
final class Unsupported {
  private Unsupported() {}

  static WritException by(Object store, String method) {
    return new WritException(
        ErrorCode.INVALID_USE,
        store.getClass().getName() + " does not implement " + method + ". Use a store that does.");
  }
}
