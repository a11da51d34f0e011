package dev.writ.server;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.server.internal.RunJson;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Errors as the problem details of RFC 9457, with the members {@code code}, {@code run}, {@code
 * problems} and {@code signIn}.
 */
final class Problems {
  static final ErrorCode UNAUTHENTICATED = new ErrorCode("unauthenticated");
  static final ErrorCode FORBIDDEN = Authenticator.FORBIDDEN;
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

  private static String title(int status) {
    return switch (status) {
      case 400 -> "Bad Request";
      case 401 -> "Unauthorized";
      case 403 -> "Forbidden";
      case 404 -> "Not Found";
      case 405 -> "Method Not Allowed";
      case 409 -> "Conflict";
      case 410 -> "Gone";
      case 413 -> "Payload Too Large";
      case 415 -> "Unsupported Media Type";
      case 422 -> "Unprocessable Entity";
      case 429 -> "Too Many Requests";
      case 503 -> "Service Unavailable";
      default -> "Server Error";
    };
  }

  static void send(Exchange exchange, Reply reply, Exception thrown) throws IOException {
    WritException error = explain(thrown);
    int status = status(error.code());
    if (status == 401) {
      reply.headers().put("WWW-Authenticate", "Bearer realm=\"writ\"");
    } else if (status == 429) {
      reply.headers().put("Retry-After", "1");
    }
    write(
        reply,
        status,
        problem(status, title(status), error.failure())
            .with("signIn", status == 401 ? SignIn.text(exchange.pages().signIn()) : null)
            .with("run", exchange.about().orElse(null))
            .with(
                "problems",
                error.problems().isEmpty()
                    ? null
                    : error.problems().stream().map(RunJson::problem).toList()));
  }

  private static WritException explain(Exception thrown) {
    if (thrown instanceof WritException known) {
      return known;
    }
    LOG.error("A request failed.", thrown);
    return new WritException(
        ErrorCode.INTERNAL, "The request failed unexpectedly. The host's log says why.");
  }

  /** Answers what a web server has refused before any route saw it. */
  static void malformed(Reply reply, int status, String title) throws IOException {
    Failure failure =
        new Failure(
            status == 500 ? ErrorCode.INTERNAL : ErrorCode.INVALID_USE,
            "This is no HTTP request that can be served.");
    write(reply, status, problem(status, title, failure));
  }

  private static JsonObject problem(int status, String title, Failure failure) {
    return Json.object()
        .with("type", "about:blank")
        .with("title", title)
        .with("status", status)
        .with("code", failure.code().code())
        .with("detail", failure.message());
  }

  private static void write(Reply reply, int status, JsonObject problem) throws IOException {
    reply.status(status);
    reply.headers().remove("Content-Disposition");
    reply.send("application/problem+json", problem.toString().getBytes(StandardCharsets.UTF_8));
  }
}
