package dev.writ.core.tool;

import dev.writ.error.Failure;
import dev.writ.error.WritException;
import org.jspecify.annotations.Nullable;

/**
 * A failure whose message a model may be told, since a step that catches it may well pass that on.
 * Its {@link #failure} has the message for operators.
 */
public final class FailureException extends WritException {
  private static final long serialVersionUID = 1;

  private final String forOperators;

  public FailureException(Failure failure, String forModel, @Nullable Throwable cause) {
    super(failure.code(), forModel, cause);
    this.forOperators = failure.message();
  }

  @Override
  public Failure failure() {
    return new Failure(code(), forOperators);
  }
}
