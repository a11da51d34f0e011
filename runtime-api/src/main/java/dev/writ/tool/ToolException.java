package dev.writ.tool;

import static java.util.Objects.requireNonNull;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.time.Duration;
import java.util.Optional;

/**
 * A failure whose outcome the tool knows. The call is not in doubt, and it fails unless its
 * receiver is only {@linkplain #unavailable unavailable}. <b>A model that made the call is told the
 * message</b>, and may repeat it to its user.
 */
public final class ToolException extends WritException {
  private static final long serialVersionUID = 1;

  /** Whether the world may have changed. */
  private final boolean mayHaveChanged;

  /** How long the receiver asked not to be called. */
  private final Duration retryAfter;

  private ToolException(
      ErrorCode code, String message, boolean mayHaveChanged, Duration retryAfter) {
    super(code, message);
    this.retryAfter = retryAfter;
    this.mayHaveChanged = mayHaveChanged;
  }

  /** Nothing happened: say so only when it is certain, as when the receiver refused the request. */
  public static ToolException notApplied(String message) {
    return new ToolException(ErrorCode.TOOL_FAILED, message, false, Duration.ZERO);
  }

  /**
   * Nothing happened, because the receiver is down or limiting requests. The run backs off and
   * sends the call again, whatever its kind. As the cause of an {@link java.io.IOException}, it
   * gives the delay for a call whose outcome is unknown.
   *
   * <p>The back-off doubles from half a second to 150 seconds, or to 30 minutes for a model's reply
   * that was lost. It never undercuts what the receiver asked for, up to a day. Jitter adds up to
   * as much again, or up to a quarter of what was asked for. The dispatches after a back-off add
   * nothing to the counters {@code toolCalls} and {@code modelCalls}.
   *
   * <p>Unless the call is a {@code once} write, an outage is also assumed after a timeout, an
   * {@code IOException}, or an exception whose name says timeout, transient, recoverable or
   * unavailable. The first two such losses are sent again at once. It is not assumed for a fault
   * that no wait mends: a missing file, text that cannot be decoded or parsed, or a {@code
   * ProtocolException}.
   *
   * @param retryAfter how long the receiver asked not to be called, or zero
   */
  public static ToolException unavailable(String message, Duration retryAfter) {
    return new ToolException(
        ErrorCode.TOOL_UNAVAILABLE, message, false, requireNonNull(retryAfter, "retryAfter"));
  }

  /** Like {@link #unavailable(String, Duration)}, when the receiver named no delay. */
  public static ToolException unavailable(String message) {
    return unavailable(message, Duration.ZERO);
  }

  /**
   * The call ended in failure and may have changed something, like a process that exited with 1.
   */
  public static ToolException failed(String message) {
    return new ToolException(ErrorCode.TOOL_FAILED, message, true, Duration.ZERO);
  }

  /** A copy with a code other than {@code tool_failed}. */
  public ToolException withCode(ErrorCode code) {
    return new ToolException(code, failure().message(), mayHaveChanged, retryAfter);
  }

  /** False if the tool says that nothing happened. */
  public boolean mayHaveChanged() {
    return mayHaveChanged;
  }

  /**
   * The least time to wait before the call is sent again. It is present if nothing happened and the
   * code is {@code tool_unavailable} or {@code provider_unavailable}.
   */
  public Optional<Duration> retryAfter() {
    boolean outage =
        code().equals(ErrorCode.TOOL_UNAVAILABLE) || code().equals(ErrorCode.PROVIDER_UNAVAILABLE);
    return outage && !mayHaveChanged ? Optional.of(retryAfter) : Optional.empty();
  }
}
