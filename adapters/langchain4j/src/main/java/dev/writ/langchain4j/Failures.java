package dev.writ.langchain4j;

import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.exception.HttpException;
import dev.langchain4j.exception.NonRetriableException;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.writ.error.ErrorCode;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tells a request that a provider did not process from one whose reply may have been lost. */
final class Failures {
  private static final int MAX_CAUSES = 10;
  private static final Set<Integer> OVERLOADED = Set.of(429, 503, 529);

  private Failures() {}

  static <T> T sorted(ToolCall call, Supplier<T> request) throws IOException {
    try {
      return request.get();
    } catch (ContentFilteredException e) {
      throw ToolException.failed(logged(e, call)).withCode(ErrorCode.MODEL_REFUSED);
    } catch (RuntimeException e) {
      if (Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
          .limit(MAX_CAUSES)
          .anyMatch(Failures::isOutage)) {
        throw ToolException.notApplied(logged(e, call)).withCode(ErrorCode.PROVIDER_UNAVAILABLE);
      } else if (e instanceof NonRetriableException || e instanceof UnsupportedFeatureException) {
        throw ToolException.notApplied(logged(e, call)).withCode(ErrorCode.PROVIDER_FAILED);
      }
      throw new IOException(describe(e), e);
    }
  }

  private static boolean isOutage(Throwable cause) {
    return cause instanceof RateLimitException
        || cause instanceof ConnectException
        || cause instanceof UnknownHostException
        || cause instanceof UnresolvedAddressException
        || (cause instanceof HttpException http && OVERLOADED.contains(http.statusCode()));
  }

  /**
   * A {@link ToolException} can reach a model, so the exception's own text goes only to the log.
   */
  private static String logged(RuntimeException e, ToolCall call) {
    System.getLogger(Failures.class.getName())
        .log(
            System.Logger.Level.WARNING,
            call.mask("Run " + call.run() + ", step " + call.step() + ": " + describe(e)));
    return "LangChain4j threw "
        + e.getClass().getSimpleName()
        + ". The host's log has its message.";
  }

  private static String describe(RuntimeException e) {
    return "LangChain4j threw " + e.getClass().getSimpleName() + ": " + e.getMessage();
  }
}
