package dev.writ.mcp;

import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.tool.ToolException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request that was not sent, or was answered with an error. Any other failure lost its reply. */
final class Rejection extends IOException {
  static final long UNSUPPORTED_VERSION = -32022;

  private static final long serialVersionUID = 1;

  /** The errors that a server gives before it would run a tool. */
  private static final long[] BEFORE_THE_TOOL = {
    -32700, -32600, -32020, -32021, UNSUPPORTED_VERSION
  };

  private static final long INVALID_PARAMS = -32602;
  private static final long INTERNAL_ERROR = -32603;

  private final transient JsonObject error;
  private final boolean nothingRan;

  /** The cause is given if the server is unavailable. */
  private Rejection(
      String message, JsonObject error, boolean nothingRan, @Nullable ToolException outage) {
    super(message, outage);
    this.error = error;
    this.nothingRan = nothingRan;
  }

  static Rejection notSent(String why) {
    return new Rejection(why, JsonObject.EMPTY, true, null);
  }

  static Rejection unreachable(String why) {
    return new Rejection(why, JsonObject.EMPTY, true, ToolException.unavailable(why));
  }

  static Rejection error(JsonObject error) {
    return new Rejection(
        "It answered with " + describe(error),
        error,
        Arrays.stream(BEFORE_THE_TOOL).anyMatch(code -> has(error, code)),
        null);
  }

  /**
   * Only 307 and 308 ask for the same request again: another redirect may follow work that was
   * done. A gateway can time out or fail after passing a request on, and a status may merely repeat
   * an error that came from the tool.
   */
  static Rejection status(int status, JsonObject error, Duration retryAfter) {
    String advice =
        switch (status) {
          case 301, 302, 307, 308 -> " Redirects are not followed: use the URL that it leads to.";
          case 401, 403 -> " Check the credentials in its headers.";
          default -> "";
        };
    String detail = error.members().isEmpty() ? "." : " and " + describe(error);
    String message = "It answered with HTTP " + status + detail + advice;
    return new Rejection(
        message,
        error,
        (status == 307 || status == 308 || (status >= 400 && status < 499 && status != 408))
            && !mayBeTheTools(error)
            && !has(error, INTERNAL_ERROR),
        status == 429 || (status >= 502 && status <= 504)
            ? ToolException.unavailable(message, retryAfter)
            : null);
  }

  /** The delay that the server asked for, or zero, if this failure shows it to be unavailable. */
  static Optional<Duration> outage(IOException failure) {
    return failure.getCause() instanceof ToolException cause
        ? cause.retryAfter()
        : Optional.empty();
  }

  boolean is(long code) {
    return has(error, code);
  }

  JsonObject data() {
    return Rpc.object(error, "data");
  }

  /** Whether it is certain that the server did not act on the request. */
  boolean nothingRan() {
    return nothingRan;
  }

  /** Whether the call has ended, though perhaps in the tool's own code. */
  boolean mayBeTheTools() {
    return mayBeTheTools(error);
  }

  /** A tool that asks this client for sampling or roots passes the refusal on as its own error. */
  private static boolean mayBeTheTools(JsonObject error) {
    return has(error, INVALID_PARAMS) || has(error, Rpc.METHOD_NOT_FOUND);
  }

  private static boolean has(JsonObject error, long code) {
    return Json.from(code).equals(error.members().get("code"));
  }

  private static String describe(JsonObject error) {
    String message = Rpc.text(error, "message").orElse("no message");
    return "error %s: %s%s"
        .formatted(
            error.find("code").orElse(JsonNull.NULL), message, message.endsWith(".") ? "" : ".");
  }
}
