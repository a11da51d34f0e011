package dev.writ.http;

import dev.writ.error.ErrorCode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The server answered, so the request is not in doubt, but its answer cannot be used. */
final class AnsweredException extends IOException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;

  AnsweredException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  ErrorCode code() {
    return code;
  }
}
