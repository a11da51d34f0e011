package dev.writ.core.guard;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;

/**
 * A success that still stands.
 *
 * @param observed true if a call showed it, and false if the host attested it
 * @param position where its receipt ended
 * @param details an attestation's own, or the {@code tool} and as far as they apply its {@code
 *     command}, {@code path}, {@code repository} and {@code tag}
 */
public record Proof(String kind, boolean observed, long position, JsonObject details)
    implements Json.Convertible {
  @Override
  public JsonObject toJson() {
    return Json.object()
        .with("kind", kind)
        .with("source", observed ? "observed" : "attested")
        .with("position", position)
        .with("details", details);
  }
}
