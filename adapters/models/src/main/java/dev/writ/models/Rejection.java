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
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Says what follows from a provider's refusal of a request. */
final class Rejection {
  /**
   * Somebody must act before a spent quota comes back. Asking for this long a wait also lets a
   * fallback take over at once.
   */
  private static final Duration UNTIL_SOMEBODY_ACTS = Duration.ofMinutes(5);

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
    Duration delay = Collections.max(List.of(reply.retryAfter(), retryDelay(error)));
    if (status >= 500 || status == 408 || status == 409) {
      // A gateway can answer so after passing the request on, but not in the provider's own words.
      if (Wire.isAbsent(error) || (status == 503 && !trust503)) {
        throw new IOException(message, unavailable(message, delay));
      }
    } else if (ProviderFailures.ofStatus(status).isEmpty()) {
      throw new ProtocolException(message);
    }
    return switch (code(error)) {
      case "insufficient_quota", "billing_error" -> unavailable(message, UNTIL_SOMEBODY_ACTS);
      // Azure bills for finding out that a prompt is too long, or that its filter refuses it.
      case "context_length_exceeded" ->
          ToolException.failed(message).withCode(ErrorCode.PROVIDER_FAILED);
      case "content_filter" -> ToolException.failed(message).withCode(ErrorCode.MODEL_REFUSED);
      default ->
          ProviderFailures.ofStatus(status).equals(Optional.of(ErrorCode.PROVIDER_FAILED))
              ? ToolException.notApplied(message + advice(status))
                  .withCode(ErrorCode.PROVIDER_FAILED)
              : unavailable(
                  message,
                  reply.header("x-should-retry").orElse("").equals("false")
                      ? Collections.max(List.of(delay, UNTIL_SOMEBODY_ACTS))
                      : delay);
    };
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
