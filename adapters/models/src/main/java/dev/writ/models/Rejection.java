package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.error.ErrorCode;
import dev.writ.http.HttpReply;
import dev.writ.model.ProviderFailures;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says what follows from a provider's refusal of a request. */
final class Rejection {
  /**
   * For a provider that says not to try again. So long a wait lets a fallback take over at once.
   */
  private static final Duration UNTIL_SOMEBODY_ACTS = Duration.ofMinutes(5);

  /** What providers call a rate limit or an overload where there is no status to say it. */
  private static final Set<String> BUSY =
      Set.of(
          "429",
          "503",
          "529",
          "rate_limit_exceeded",
          "rate_limit_error",
          "too_many_requests",
          "overloaded_error",
          "server_is_overloaded",
          "RESOURCE_EXHAUSTED",
          "UNAVAILABLE");

  private static final Pattern TRY_AGAIN =
      Pattern.compile("try again in (\\d{1,6}(?:\\.\\d{1,6})?) ?(ms|s)");

  private static final int MAX_BODY_BYTES = 64 * 1024;
  private static final int MAX_QUOTED = 600;

  private Rejection() {}

  static ToolException unavailable(String message, Duration delay) {
    return ToolException.unavailable(message, delay).withCode(ErrorCode.PROVIDER_UNAVAILABLE);
  }

  /**
   * Reads a reply whose status is not a success.
   *
   * @throws IOException if the provider may have generated a reply all the same
   */
  static ToolException of(
      HttpReply reply, String host, UnaryOperator<String> mask, boolean trust503)
      throws IOException {
    int status = reply.status();
    String text = new String(reply.body().readNBytes(MAX_BODY_BYTES), StandardCharsets.UTF_8);
    JsonNode error = Wire.document(text).orElseGet(Wire::object).path("error");
    String message =
        "%s answered %d%s: %s"
            .formatted(
                host,
                status,
                reply
                    .header("x-request-id")
                    .or(() -> reply.header("request-id"))
                    .map(id -> " to request " + id)
                    .orElse(""),
                quote(mask.apply(Wire.isAbsent(error) ? text : describe(error))));
    Optional<ToolException> known =
        ProviderFailures.ofError(Wire.isAbsent(error) ? text : words(error), message);
    if (known.isPresent()) {
      return known.get();
    }
    Duration delay = Collections.max(List.of(reply.retryAfter(), retryDelay(error)));
    if (status >= 500 || status == 408 || status == 409) {
      // A gateway can answer so after passing the request on, but not in the provider's own words.
      if (Wire.isAbsent(error) || (status == 503 && !trust503)) {
        throw new IOException(message, unavailable(message, delay));
      }
    } else if (ProviderFailures.ofStatus(status).isEmpty()) {
      throw new ProtocolException(message);
    }
    if (code(error).equals("content_filter")) {
      // Azure bills for finding out that its filter refuses a prompt.
      return ToolException.failed(message).withCode(ErrorCode.MODEL_REFUSED);
    } else if (ProviderFailures.ofStatus(status).equals(Optional.of(ErrorCode.PROVIDER_FAILED))) {
      return ToolException.notApplied(message + advice(status)).withCode(ErrorCode.PROVIDER_FAILED);
    }
    return unavailable(
        message,
        reply.header("x-should-retry").orElse("").equals("false")
            ? Collections.max(List.of(delay, UNTIL_SOMEBODY_ACTS))
            : delay);
  }

  /** What follows from an error inside a reply whose status was a success, if the error says. */
  static Optional<ToolException> within(JsonNode error, String message) {
    boolean busy =
        Stream.of("code", "type", "status")
            .map(name -> Wire.argumentText(error.path(name)))
            .anyMatch(BUSY::contains);
    return ProviderFailures.ofError(words(error), message)
        .or(() -> busy ? Optional.of(unavailable(message, delayWithin(error))) : Optional.empty());
  }

  /** A stream has no further header, so OpenAI names its delay in the message. */
  private static Duration delayWithin(JsonNode error) {
    Matcher said = TRY_AGAIN.matcher(Wire.text(error.path("message")));
    if (!said.find()) {
      return retryDelay(error);
    }
    Duration seconds = Duration.parse("PT" + said.group(1) + "S");
    return said.group(2).equals("ms") ? seconds.dividedBy(1000) : seconds;
  }

  /** OpenRouter gives the error of the provider behind it under {@code metadata}. */
  private static String words(JsonNode error) {
    return describe(error)
        + " "
        + Wire.text(error.path("type"))
        + " "
        + Wire.text(error.at("/metadata/raw"));
  }

  /** Gemini names its delay in the error, as in {@code 34.4s}. */
  private static Duration retryDelay(JsonNode error) {
    String delay = Wire.text(error.path("details").findPath("retryDelay"));
    return delay.matches("\\d{1,9}(\\.\\d{1,9})?s") ? Duration.parse("PT" + delay) : Duration.ZERO;
  }

  /** A provider's error, which is an object or, from some compatible servers, a text. */
  static String describe(JsonNode error) {
    String message = Wire.text(error.path("message"));
    if (message.isEmpty()) {
      return Wire.argumentText(error);
    }
    return code(error).isEmpty() ? message : message + " (" + code(error) + ")";
  }

  private static String code(JsonNode error) {
    return Stream.of("code", "type", "status")
        .map(name -> Wire.text(error.path(name)))
        .filter(code -> !code.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** The text must be masked already: nobody could recognise half of an echoed key. */
  private static String quote(String masked) {
    return masked.length() > MAX_QUOTED
        ? masked.substring(0, masked.offsetByCodePoints(MAX_QUOTED + 1, -1)) + "…"
        : masked.strip();
  }

  private static String advice(int status) {
    return switch (status) {
      case 401, 403 -> " Check the key and what it may use.";
      case 301, 302, 307, 308, 404, 405 -> " Check 'model' and 'baseUrl'.";
      default -> "";
    };
  }
}
