package dev.writ.model;

import dev.writ.error.ErrorCode;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * For a {@link ModelClient}: tells a request that a provider did not process from one whose reply
 * may have been lost, and which may be billed.
 */
public final class ProviderFailures {
  private static final int MAX_CAUSES = 10;

  private ProviderFailures() {}

  /**
   * What a provider's HTTP status says: {@code provider_unavailable} if waiting or another model
   * may help, {@code provider_failed} if the request is at fault, and nothing if it may have been
   * processed.
   */
  public static Optional<ErrorCode> ofStatus(int status) {
    return switch (status) {
      case 429, 503, 529 -> Optional.of(ErrorCode.PROVIDER_UNAVAILABLE);
      case 301, 302, 307, 308, 400, 401, 402, 403, 404, 405, 413, 415, 422 ->
          Optional.of(ErrorCode.PROVIDER_FAILED);
      default -> Optional.empty();
    };
  }

  /**
   * Makes a request through another library, and translates what it throws. A failure to connect is
   * {@code provider_unavailable}.
   *
   * @param library its name, for messages
   * @param codeOf what one of the library's exceptions means, if anything. It is asked about the
   *     exception and its causes, and the outermost answer counts. {@code model_refused} says that
   *     the request was processed, and any other code that it was not.
   * @throws ToolException if the outcome is known. A model may read it, so the library's own text
   *     goes only to the log.
   * @throws IOException if the reply may have been lost
   */
  public static <T> T translate(
      String library,
      Function<Throwable, Optional<ErrorCode>> codeOf,
      ToolCall call,
      Supplier<T> request)
      throws IOException {
    try {
      return request.get();
    } catch (ToolException known) {
      throw known;
    } catch (RuntimeException e) {
      String threw = library + " threw " + e.getClass().getSimpleName();
      String detail = threw + ": " + e.getMessage();
      ErrorCode code =
          Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
              .limit(MAX_CAUSES)
              .flatMap(
                  cause ->
                      isUnreachable(cause)
                          ? Stream.of(ErrorCode.PROVIDER_UNAVAILABLE)
                          : codeOf.apply(cause).stream())
              .findFirst()
              .orElseThrow(() -> new IOException(detail, e));
      System.getLogger(ProviderFailures.class.getName())
          .log(
              System.Logger.Level.WARNING,
              call.mask("Run " + call.run() + ", step " + call.step() + ": " + detail));
      String told = threw + ". The host's log has its message.";
      throw (code.equals(ErrorCode.MODEL_REFUSED)
              ? ToolException.failed(told)
              : ToolException.notApplied(told))
          .withCode(code);
    }
  }

  private static boolean isUnreachable(Throwable cause) {
    return cause instanceof ConnectException
        || cause instanceof UnknownHostException
        || cause instanceof UnresolvedAddressException;
  }
}
