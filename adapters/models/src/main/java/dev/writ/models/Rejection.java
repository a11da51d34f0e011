package dev.writ.models;

import com.fasterxml.jackson.databind.JsonNode;
import dev.writ.error.ErrorCode;
import dev.writ.http.HttpReply;
import dev.writ.model.ProviderFailures;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A request that produced no generation, and what follows from that.
 *
 * @param delay how long the server asked us to wait
 */
record Rejection(Kind kind, String message, Optional<Duration> delay) {
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(60);
  private static final int MAX_BODY_BYTES = 64 * 1024;
  private static final int MAX_QUOTED = 600;

  enum Kind {
    /** Waiting may help. */
    BUSY,
    /** Waiting will not help, but another model may. */
    EXHAUSTED,
    /** The request is at fault. */
    INVALID,
    /** The prompt is too long. Azure bills for finding that out. */
    TOO_LONG,
    /** A filter refused the prompt, which Azure bills too. */
    FILTERED
  }

  static Rejection notSent(String host, IOException cause) {
    return new Rejection(
        Kind.BUSY, "Nothing was sent to " + host + ": " + cause.getMessage(), Optional.empty());
  }

  /**
   * Reads a reply whose status is not a success.
   *
   * @throws IOException if the status does not prove that the request went unprocessed
   */
  static Rejection of(HttpReply reply, String host, UnaryOperator<String> mask, boolean trust503)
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
    // A gateway can answer 5xx after passing the request on, but not in the provider's own words.
    boolean believed = status < 500 || (!Wire.isAbsent(error) && (status != 503 || trust503));
    ErrorCode meaning =
        ProviderFailures.ofStatus(status)
            .filter(unused -> believed)
            .orElseThrow(() -> new IOException(message));
    Kind kind = meaning.equals(ErrorCode.PROVIDER_UNAVAILABLE) ? Kind.BUSY : Kind.INVALID;
    if (kind == Kind.BUSY && reply.header("x-should-retry").orElse("").equals("false")) {
      kind = Kind.EXHAUSTED;
    }
    kind =
        switch (code(error)) {
          case "insufficient_quota", "billing_error" -> Kind.EXHAUSTED;
          case "context_length_exceeded" -> Kind.TOO_LONG;
          case "content_filter" -> Kind.FILTERED;
          default -> kind;
        };
    return new Rejection(
        kind, message + advice(status), RetryAfter.read(reply::header, error, Instant.now()));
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
    return masked.length() > MAX_QUOTED ? masked.substring(0, MAX_QUOTED) + "…" : masked.strip();
  }

  private static String advice(int status) {
    return switch (status) {
      case 401, 403 -> " Check the key and what it may use.";
      case 301, 302, 307, 308, 404, 405 -> " Check 'model' and 'baseUrl'.";
      default -> "";
    };
  }

  /** How long to wait after this attempt, or empty if another is pointless. */
  Optional<Duration> pause(int attempt) {
    if (kind != Kind.BUSY || isLong()) {
      return Optional.empty();
    }
    // Jitter keeps parallel steps from coming back together, and never undercuts the server.
    double jitter = 1 + ThreadLocalRandom.current().nextDouble(0.25);
    long millis = delay.map(Duration::toMillis).orElse(Math.min(250L << attempt, 8000));
    return Optional.of(Duration.ofMillis((long) (millis * jitter)));
  }

  private boolean isLong() {
    return delay.filter(asked -> asked.compareTo(LONGEST_DELAY) > 0).isPresent();
  }

  ToolException failure(int attempts) {
    String text =
        message
            + (isLong() ? " It asks for a wait of " + delay.orElseThrow().toSeconds() + " s." : "")
            + (attempts > 1 ? " Gave up after " + attempts + " attempts." : "");
    return switch (kind) {
      case BUSY, EXHAUSTED ->
          ToolException.notApplied(text).withCode(ErrorCode.PROVIDER_UNAVAILABLE);
      case INVALID -> ToolException.notApplied(text).withCode(ErrorCode.PROVIDER_FAILED);
      case TOO_LONG -> ToolException.failed(text).withCode(ErrorCode.PROVIDER_FAILED);
      case FILTERED -> ToolException.failed(text).withCode(ErrorCode.MODEL_REFUSED);
    };
  }
}
