package dev.writ.core.event;

import dev.writ.json.JsonValue;

/** What a step asked for, with the input as the step gave it. It never changes. */
public record Call(
    CallId id, String tool, JsonValue input, String inputDigest, String idempotencyKey) {
  public String step() {
    return id.step();
  }

  public String key() {
    return id.key();
  }
}
