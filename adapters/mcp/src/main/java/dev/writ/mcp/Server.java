package dev.writ.mcp;

import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import java.time.Duration;
import java.util.regex.Pattern;

/** A server as the operator declared it. Equal declarations can share a connection. */
record Server(String name, Endpoint endpoint, boolean legacy, Duration connectTimeout) {
  static final Duration DEFAULT_CONNECT_TIMEOUT = Duration.ofMinutes(1);
  private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_.-]*");

  Server {
    if (!NAME.matcher(name).matches()) {
      throw invalid(
          "A server's name starts with a letter, and has letters, digits, '_', '-' and '.'. Found '%s'."
              .formatted(name));
    } else if (connectTimeout.compareTo(Duration.ofMillis(1)) < 0
        || connectTimeout.compareTo(Duration.ofHours(1)) > 0) {
      throw invalid("The time to connect must be from a millisecond to an hour.");
    }
  }

  static WritException invalid(String message) {
    return new WritException(ErrorCode.INVALID_INPUT, message);
  }

  /** Only the name: a command or a URL may hold what should not be shown. */
  @Override
  public String toString() {
    return "MCP server " + name;
  }
}
