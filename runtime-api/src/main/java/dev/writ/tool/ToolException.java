package dev.writ.tool;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;

/**
 * A failure whose outcome the tool knows. The call fails and is neither repeated nor in doubt. <b>A
 * model that made the call is told the message</b>, and may repeat it to its user.
 */
public final class ToolException extends WritException {
  private static final long serialVersionUID = 1;

  /** Whether the world may have changed. */
  private final boolean mayHaveChanged;

  private ToolException(ErrorCode code, String message, boolean mayHaveChanged) {
    super(code, message);
    this.mayHaveChanged = mayHaveChanged;
  }

  /** Nothing happened: say so only when it is certain, as when the receiver refused the request. */
  public static ToolException notApplied(String message) {
    return new ToolException(ErrorCode.TOOL_FAILED, message, false);
  }

  /**
   * The call ended in failure and may have changed something, like a process that exited with 1.
   */
  public static ToolException failed(String message) {
    return new ToolException(ErrorCode.TOOL_FAILED, message, true);
  }

  /** A copy with a code other than {@code tool_failed}. */
  public ToolException withCode(ErrorCode code) {
    return new ToolException(code, failure().message(), mayHaveChanged);
  }

  /** False if the tool says that nothing happened. */
  public boolean mayHaveChanged() {
    return mayHaveChanged;
  }
}
