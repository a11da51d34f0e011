package dev.writ.langchain4j;

import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.exception.HttpException;
import dev.langchain4j.exception.NonRetriableException;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.exception.UnresolvedModelServerException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.writ.error.ErrorCode;
import dev.writ.model.ProviderFailures;
import dev.writ.tool.ToolCall;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;

/** What LangChain4j's exceptions say about a request. */
final class Failures {
  private Failures() {}

  static <T> T sorted(ToolCall call, Supplier<T> request) throws IOException {
    return ProviderFailures.translate("LangChain4j", Failures::code, call, request);
  }

  private static Optional<ErrorCode> code(Throwable e) {
    if (e instanceof ContentFilteredException) {
      return Optional.of(ErrorCode.MODEL_REFUSED);
    } else if (e instanceof RateLimitException || e instanceof UnresolvedModelServerException) {
      return Optional.of(ErrorCode.PROVIDER_UNAVAILABLE);
    } else if (e instanceof HttpException http) {
      return ProviderFailures.ofStatus(http.statusCode());
    }
    // Where a status is the cause, it decides: LangChain4j takes nearly any 4xx for a refusal.
    boolean refused =
        e instanceof NonRetriableException || e instanceof UnsupportedFeatureException;
    return refused && !(e.getCause() instanceof HttpException)
        ? Optional.of(ErrorCode.PROVIDER_FAILED)
        : Optional.empty();
  }
}
