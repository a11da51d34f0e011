package dev.writ.core.guard;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;

/** A success that still stands. It is kept as JSON, since each end of a turn lists it again. */
public record Proof(String kind, JsonObject toJson) implements Json.Convertible {
  /**
   * The evidence of one receipt.
   *
   * @param observed true if a call showed it, and false if the host attested it
   * @param position where its receipt ended
   * @param details an attestation's own, or the {@code tool} and as far as they apply its {@code
   *     command}, {@code path}, {@code repository} and {@code tag}
   */
  Proof(String kind, boolean observed, long position, JsonObject details) {
    this(
        kind,
        Json.object()
            .with("kind", kind)
            .with("source", observed ? "observed" : "attested")
            .with("position", position)
            .with("details", details));
  }

  JsonObject details() {
    return toJson.get("details").asObject();
  }
}
