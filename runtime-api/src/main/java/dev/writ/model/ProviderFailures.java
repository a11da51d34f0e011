package dev.writ.model;

import dev.writ.error.ErrorCode;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * For a {@link ModelClient}: tells a request that a provider did not process from one whose reply
 * may have been lost, and which may be billed.
 */
public final class ProviderFailures {
  private static final int MAX_CAUSES = 10;

  /**
   * Somebody must act before spent credit comes back. Asking for this long a wait also lets a
   * fallback take over at once.
   */
  private static final Duration UNTIL_SOMEBODY_ACTS = Duration.ofMinutes(5);

  /** How a provider says that it could not parse what its model wrote. */
  private static final Pattern MALFORMED =
      anyOf(
          "tool_use_failed|output_parse_failed|json_validate_failed", // Groq
          "failed to parse input at pos"); // llama.cpp

  /** Most providers have no code for this, so their wording is all that there is to go by. */
  private static final Pattern OVERFLOW =
      anyOf(
          "context_length_exceeded", // OpenAI, Azure and Groq
          "exceeds the context window", // OpenAI's Responses API
          "maximum context length", // OpenAI, vLLM, DeepSeek, Mistral and OpenRouter
          "longer than the maximum model length", // vLLM
          "longer than the model's context length", // SGLang
          "exceed_context_size_error|exceeds the available context size", // llama.cpp
          "context size has been exceeded", // llama.cpp, while it generates
          "greater than the context length", // LM Studio
          "prompt (is )?too long|exceed context limit", // Anthropic
          "input is too long for requested model", // Bedrock
          "input token count.{0,40} exceeds the maximum", // Gemini
          "maximum prompt length is"); // xAI

  private static final Pattern SPENT =
      anyOf(
          "insufficient_quota", // OpenAI
          "billing_error|credit balance is too low", // Anthropic
          "reached your specified (workspace )?API usage limits", // Anthropic
          "insufficient (balance|credits)"); // DeepSeek and OpenRouter

  private ProviderFailures() {}

  private static Pattern anyOf(String... phrases) {
    return Pattern.compile(String.join("|", phrases), Pattern.CASE_INSENSITIVE);
  }

  /**
   * What a provider's error says whatever its status, if anything:
   *
   * <ul>
   *   <li>{@code context_overflow}: the request does not fit the model's window.
   *   <li>{@code provider_unavailable}, with a delay of five minutes: the account's credit is
   *       spent.
   *   <li>{@code invalid_output}: the provider could not parse what the model wrote. Return {@link
   *       Replies#malformed} in its place.
   * </ul>
   *
   * @param error the provider's message and code
   * @param message the message of the exception
   */
  public static Optional<ToolException> ofError(String error, String message) {
    // This comes first because such an error quotes the model, which may have written anything.
    if (MALFORMED.matcher(error).find()) {
      return Optional.of(ToolException.failed(message).withCode(ErrorCode.INVALID_OUTPUT));
    } else if (OVERFLOW.matcher(error).find()) {
      return Optional.of(
          ToolException.notApplied(
                  "The request does not fit the model's context window. Shorten it, or correct the model's contextWindow. "
                      + message)
              .withCode(ErrorCode.CONTEXT_OVERFLOW));
    } else if (SPENT.matcher(error).find()) {
      return Optional.of(
          ToolException.unavailable(
                  "The account's credit is spent. " + message, UNTIL_SOMEBODY_ACTS)
              .withCode(ErrorCode.PROVIDER_UNAVAILABLE));
    }
    return Optional.empty();
  }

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
   * {@code provider_unavailable}, and what {@link #ofError} finds in a message comes first.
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
      String told = threw + ". The host's log has its message.";
      List<Throwable> causes =
          Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
              .limit(MAX_CAUSES)
              .toList();
      ToolException known =
          ofError(causes.stream().map(Throwable::getMessage).toList().toString(), told)
              .or(() -> ofCauses(causes, codeOf, told))
              .orElseThrow(() -> new IOException(detail, e));
      System.getLogger(ProviderFailures.class.getName())
          .log(
              System.Logger.Level.WARNING,
              call.mask("Run " + call.run() + ", step " + call.step() + ": " + detail));
      throw known;
    }
  }

  private static Optional<ToolException> ofCauses(
      List<Throwable> causes, Function<Throwable, Optional<ErrorCode>> codeOf, String message) {
    return causes.stream()
        .flatMap(
            cause ->
                isUnreachable(cause)
                    ? Stream.of(ErrorCode.PROVIDER_UNAVAILABLE)
                    : codeOf.apply(cause).stream())
        .findFirst()
        .map(
            code ->
                (code.equals(ErrorCode.MODEL_REFUSED)
                        ? ToolException.failed(message)
                        : ToolException.notApplied(message))
                    .withCode(code));
  }

  private static boolean isUnreachable(Throwable cause) {
    return cause instanceof ConnectException
        || cause instanceof UnknownHostException
        || cause instanceof UnresolvedAddressException;
  }
}
