package dev.writ.mcp;

import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** JSON-RPC messages. A server may send anything, so the readers here assume no shape. */
final class Rpc {
  /** Twice the default payload, since a result often holds its data as text and as structure. */
  static final int MAX_MESSAGE_BYTES = 32 << 20;

  static final long METHOD_NOT_FOUND = -32601;

  private static final JsonObject MESSAGE = Json.object().with("jsonrpc", "2.0");

  private Rpc() {}

  static JsonObject notification(String method, JsonObject params) {
    return MESSAGE.with("method", method).with("params", params);
  }

  static JsonObject request(long id, String method, JsonObject params) {
    return notification(method, params).with("id", id);
  }

  static Optional<JsonObject> parse(String text) {
    try {
      return Json.parse(text) instanceof JsonObject message
          ? Optional.of(message)
          : Optional.empty();
    } catch (WritException notJson) {
      return Optional.empty();
    }
  }

  /** The id of the request that a message answers, if it is a response. */
  static Optional<JsonValue> answers(JsonObject message) {
    return message.find("id").filter(id -> message.find("method").isEmpty());
  }

  /**
   * What to send back if the message is a server's request. This client offers only to be pinged.
   */
  static Optional<JsonObject> replyTo(JsonObject message) {
    if (message.find("id").isEmpty() || message.find("method").isEmpty()) {
      return Optional.empty();
    }
    JsonObject reply = MESSAGE.with("id", message.get("id"));
    return Optional.of(
        message.get("method").equals(Json.from("ping"))
            ? reply.with("result", JsonObject.EMPTY)
            : reply.with("error", Map.of("code", METHOD_NOT_FOUND, "message", "Method not found")));
  }

  /** The result in a response, which is thrown if it is an error. */
  static JsonObject result(JsonObject response) throws IOException {
    if (response.members().get("error") instanceof JsonObject error) {
      throw Rejection.error(error);
    } else if (response.members().get("result") instanceof JsonObject result) {
      return result;
    }
    throw new IOException("Its answer has neither a result nor an error.");
  }

  static JsonObject object(JsonObject parent, String name) {
    return parent.members().get(name) instanceof JsonObject object ? object : JsonObject.EMPTY;
  }

  static List<JsonValue> list(JsonObject parent, String name) {
    return parent.members().get(name) instanceof JsonArray array ? array.items() : List.of();
  }

  static Optional<String> text(JsonObject parent, String name) {
    return parent.members().get(name) instanceof JsonString text
        ? Optional.of(text.value())
        : Optional.empty();
  }
}
