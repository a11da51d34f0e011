package dev.writ.mcp;

import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.io.IOException;
import java.util.List;

/**
 * What opens a conversation in each era of the protocol. The modern one has no handshake and names
 * its version in every request. The legacy one begins with {@code initialize}.
 */
final class Handshake {
  static final String MODERN = "2026-07-28";
  static final String DISCOVER = "server/discover";
  static final String INITIALIZE = "initialize";
  static final String INITIALIZED = "notifications/initialized";

  private static final List<String> LEGACY =
      List.of("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");
  private static final JsonObject CLIENT = Json.object().with("name", "writ").with("version", "1");

  /** No capability is declared, so a server may ask for no sampling, roots or elicitation. */
  static final JsonObject MODERN_META =
      Json.object()
          .with("io.modelcontextprotocol/protocolVersion", MODERN)
          .with("io.modelcontextprotocol/clientCapabilities", JsonObject.EMPTY)
          .with("io.modelcontextprotocol/clientInfo", CLIENT);

  static final JsonObject LEGACY_OFFER =
      Json.object()
          .with("protocolVersion", LEGACY.get(0))
          .with("capabilities", JsonObject.EMPTY)
          .with("clientInfo", CLIENT);

  private Handshake() {}

  /** Whether the modern version is among those that a server has. If not, a legacy one may be. */
  static boolean isModern(List<JsonValue> supported) throws IOException {
    if (supported.contains(Json.from(MODERN))) {
      return true;
    } else if (supported.isEmpty()
        || LEGACY.stream().map(Json::from).anyMatch(supported::contains)) {
      return false;
    }
    throw unsupported(JsonArray.of(supported));
  }

  /** The version that a legacy server chose. */
  static String agreed(JsonObject result) throws IOException {
    return Rpc.text(result, "protocolVersion")
        .filter(LEGACY::contains)
        .orElseThrow(() -> unsupported(result.find("protocolVersion").orElse(JsonNull.NULL)));
  }

  private static IOException unsupported(JsonValue theirs) {
    return new IOException(
        "It speaks MCP %s, and this client speaks %s, %s."
            .formatted(theirs, MODERN, String.join(", ", LEGACY)));
  }
}
