package dev.writ.a2a;

import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What this client takes from an agent's card. Nothing in a card grants anything. */
record Card(String description, URI endpoint, @Nullable String tenant, boolean streaming) {
  static Card read(JsonValue card, Settings settings) {
    List<JsonValue> spoken =
        Wire.list(card, "supportedInterfaces").stream()
            .filter(offer -> Wire.text(offer, "protocolBinding").equals("JSONRPC"))
            .filter(offer -> Wire.text(offer, "protocolVersion").matches("1\\.0(\\.\\d+)?"))
            .toList();
    if (spoken.isEmpty()) {
      throw unusable(
          "It offers no JSONRPC interface of protocol 1.0, which is the one that Writ speaks.");
    }
    JsonObject capabilities = Wire.object(card, "capabilities");
    boolean streaming =
        Wire.find(capabilities, "streaming").map(JsonValue::asBoolean).orElse(false);
    for (JsonValue offer : spoken) {
      Optional<URI> endpoint = settings.own(Wire.text(offer, "url"));
      if (endpoint.isPresent()) {
        return new Card(
            Wire.text(card, "description"),
            endpoint.get(),
            Wire.optional(offer, "tenant"),
            streaming);
      }
    }
    throw unusable(
        "Its interface is on another origin than 'url'. If you trust that origin, set 'url' to it,"
            + " and 'card' to the card's address.");
  }

  private static WritException unusable(String why) {
    return new WritException(A2a.INCOMPATIBLE, why);
  }
}
