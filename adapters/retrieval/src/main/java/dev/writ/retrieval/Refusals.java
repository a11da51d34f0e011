package dev.writ.retrieval;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what a model is told: the message of a {@link ToolException}, and of nothing else. */
final class Refusals {
  private static final Logger LOG = LoggerFactory.getLogger(Refusals.class);

  private static final Map<ErrorCode, String> REASONS =
      Map.of(
          ErrorCode.STORE_LOCKED, "it is open elsewhere",
          ErrorCode.STORE_CORRUPT, "it is damaged",
          ErrorCode.STORE_KEY, "its encryption does not fit the host's key",
          ErrorCode.STORE_TOO_NEW, "a later version of Writ wrote it");

  private Refusals() {}

  /**
   * Reads a caller's input. A mistake in it is for the caller to correct, and nothing has happened
   * yet. The reading must touch nothing else, since its errors are passed on.
   */
  static <T> T ofInput(Supplier<T> reading) {
    try {
      return reading.get();
    } catch (WritException e) {
      throw ToolException.notApplied(e.failure().message()).withCode(e.code());
    }
  }

  /** The same code with a message that names nothing of the host's. The log gets the details. */
  static ToolException ofHost(String subject, WritException cause, ToolCall call) {
    LOG.warn(
        "{} cannot be used in run {}: {}",
        subject,
        call.run(),
        call.mask(cause.failure().message()));
    String message =
        "%s cannot be used now: %s. The host's log has the details."
            .formatted(subject, REASONS.getOrDefault(cause.code(), "it cannot be read"));
    return (cause instanceof ToolException known && known.mayHaveChanged()
            ? ToolException.failed(message)
            : ToolException.notApplied(message))
        .withCode(cause.code());
  }
}
