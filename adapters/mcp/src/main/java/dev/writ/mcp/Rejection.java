package dev.writ.mcp;

import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import java.io.IOException;
import java.util.Arrays;

/** A request that was not sent, or was answered with an error. Any other failure lost its reply. */
final class Rejection extends IOException {
  static final long INVALID_PARAMS = -32602;
  static final long UNSUPPORTED_VERSION = -32022;

  private static final long serialVersionUID = 1;

  /** The errors that a server gives before it would run a tool. */
  private static final long[] BEFORE_THE_TOOL = {
    -32700, -32600, Rpc.METHOD_NOT_FOUND, -32020, -32021, UNSUPPORTED_VERSION
  };

  private final transient JsonObject error;
  private final boolean nothingRan;

  private Rejection(String message, JsonObject error, boolean nothingRan) {
    super(message);
    this.error = error;
    this.nothingRan = nothingRan;
  }

  static Rejection notSent(String why) {
    return new Rejection(why, JsonObject.EMPTY, true);
  }

  static Rejection error(JsonObject error) {
    return new Rejection(
        "It answered with " + describe(error),
        error,
        Arrays.stream(BEFORE_THE_TOOL).anyMatch(code -> has(error, code)));
  }

  /** A 303 follows work that was done, and a gateway can time out or fail after passing it on. */
  static Rejection status(int status, JsonObject error) {
    String advice =
        switch (status) {
          case 301, 302, 307, 308 -> " Redirects are not followed: use the URL that it leads to.";
          case 401, 403 -> " Check the credentials in its headers.";
          default -> "";
        };
    String detail = error.members().isEmpty() ? "." : " and " + describe(error);
    return new Rejection(
        "It answered with HTTP " + status + detail + advice,
        error,
        status < 499 && status != 303 && status != 408);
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
