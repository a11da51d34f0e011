package dev.writ.error;

import static java.util.Objects.requireNonNull;

/**
 * Why a call, step or run did not succeed, as recorded.
 *
 * @param code for programs
 * @param message for people; its wording may change
 */
public record Failure(ErrorCode code, String message) {
  /** Refuses null. */
  public Failure {
    requireNonNull(code, "code");
    requireNonNull(message, "message");
  }

  @Override
  public String toString() {
    return code + ": " + message;
  }
}
