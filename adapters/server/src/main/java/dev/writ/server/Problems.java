package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.server.internal.RunJson;
import java.nio.charset.StandardCharsets;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Errors as the problem details of RFC 9457, with the members {@code code}, {@code run} and {@code
 * problems}.
 */
final class Problems {
  static final ErrorCode UNAUTHENTICATED = new ErrorCode("unauthenticated");
  static final ErrorCode FORBIDDEN = new ErrorCode("forbidden");
  static final ErrorCode METHOD_NOT_ALLOWED = new ErrorCode("method_not_allowed");
  static final ErrorCode UNSUPPORTED_MEDIA_TYPE = new ErrorCode("unsupported_media_type");
  static final ErrorCode RATE_LIMITED = new ErrorCode("rate_limited");
  static final ErrorCode FLOW_DIFFERS = new ErrorCode("flow_differs");
  static final ErrorCode UNAVAILABLE = new ErrorCode("unavailable");

  private static final Logger LOG = LoggerFactory.getLogger(Problems.class);

  private Problems() {}

  /** The set of codes is open. One that is not listed is a tool's or a flow's reason to refuse. */
  private static int status(ErrorCode code) {
    return switch (code.code()) {
      case "invalid_use",
          "invalid_json",
          "invalid_input",
          "invalid_output",
          "invalid_policy",
          "invalid_manifest" ->
          400;
      case "unauthenticated" -> 401;
      case "forbidden", "not_an_approver" -> 403;
      case "not_found" -> 404;
      case "method_not_allowed" -> 405;
      case "run_conflict",
          "ambiguous_wait",
          "wait_closed",
          "session_closed",
          "approval_expired",
          "still_running",
          "derivation_blocked",
          "already_claimed",
          "flow_differs",
          "store_conflict" ->
          409;
      case "purged" -> 410;
      case "limit_exceeded" -> 413;
      case "unsupported_media_type" -> 415;
      case "rate_limited", "overloaded" -> 429;
      case "internal", "store_corrupt", "store_too_new", "store_key" -> 500;
      case "unavailable", "closed", "cancelled", "store_failed", "store_locked" -> 503;
      default -> 422;
    };
  }

  static void send(Exchange exchange, Response response, Exception thrown, Callback callback) {
    WritException error = explain(thrown);
    int status = status(error.code());
    if (status == 401) {
      response.getHeaders().put("WWW-Authenticate", "Bearer realm=\"writ\"");
    } else if (status == 429) {
      response.getHeaders().put("Retry-After", "1");
    }
    write(
        response,
        status,
        problem(status, error.failure())
            .with("run", exchange.about().orElse(null))
            .with(
                "problems",
                error.problems().isEmpty()
                    ? null
                    : error.problems().stream().map(RunJson::problem).toList()),
        callback);
  }

  private static WritException explain(Exception thrown) {
    if (thrown instanceof WritException known) {
      return known;
    } else if (thrown instanceof HttpException) {
      return new WritException(
          ErrorCode.INVALID_INPUT, "The URL is not well-formed. Percent-encode it as UTF-8.");
    }
    LOG.error("A request failed.", thrown);
    return new WritException(
        ErrorCode.INTERNAL, "The request failed unexpectedly. The host's log says why.");
  }

  /** Answers what Jetty refuses before any route sees it, such as a header that is too long. */
  static boolean malformed(Request request, Response response, Callback callback) {
    int status = response.getStatus();
    Exchange.protect(response);
    Failure failure =
        new Failure(
            status == 500 ? ErrorCode.INTERNAL : ErrorCode.INVALID_USE,
            "This is no HTTP request that can be served.");
    write(response, status, problem(status, failure), callback);
    return true;
  }

  private static JsonObject problem(int status, Failure failure) {
    return Json.object()
        .with("type", "about:blank")
        .with("title", HttpStatus.getMessage(status))
        .with("status", status)
        .with("code", failure.code().code())
        .with("detail", failure.message());
  }

  private static void write(Response response, int status, JsonObject problem, Callback callback) {
    response.setStatus(status);
    response
        .getHeaders()
        .put("Content-Type", "application/problem+json")
        .remove("Content-Disposition");
    response.write(true, StandardCharsets.UTF_8.encode(problem.toString()), callback);
  }
}
