package dev.writ.error;

/**
 * Why a call, step or run did not succeed, as recorded.
 *
 * @param code for programs
 * @param message for people; its wording may change
 */
public record Failure(ErrorCode code, String message) {
  @Override
  public String toString() {
    return code + ": " + message;
  }
}
