package dev.writ.mcp;

import dev.writ.json.JsonObject;
import dev.writ.tool.Access;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/**
 * Carries messages to one server, each at most once. Thread-safe. The message of an {@link
 * IOException} is a sentence about the server that may hold its words, and so needs masking.
 */
sealed interface Channel permits StdioChannel, HttpChannel {
  /** How long a message that nobody waits for, such as a cancellation, may take. */
  Duration COURTESY = Duration.ofSeconds(2);

  /**
   * Sends a request and returns its result.
   *
   * @param headers for a transport that has any
   * @throws Rejection if it was not sent, or the answer is an error
   * @throws IOException if no answer came
   */
  JsonObject request(JsonObject message, Map<String, String> headers, Duration limit, Access access)
      throws IOException, InterruptedException;

  /** Sends a notification or a response. */
  void post(JsonObject message, Duration limit, Access access)
      throws IOException, InterruptedException;

  /** Sets the version of the protocol that further messages are in. */
  default void speak(String version) {}

  /** Whether it is known to carry nothing more. */
  default boolean hasEnded() {
    return false;
  }

  void close();
}
