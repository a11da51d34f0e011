package dev.writ.core.tool;

import dev.writ.error.Failure;
import dev.writ.error.WritException;
import org.jspecify.annotations.Nullable;

/** A failure that has a message for operators, and another that a model may be told. */
public final class FailureException extends WritException {
  private static final long serialVersionUID = 1;

  private final String forModel;

  public FailureException(Failure failure, String forModel, @Nullable Throwable cause) {
    super(failure.code(), failure.message(), cause);
    this.forModel = forModel;
  }

  public String forModel() {
    return forModel;
  }
}
