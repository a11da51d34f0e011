package dev.writ.core.state;

import dev.writ.json.JsonValue;

/**
 * What a step asked for. It identifies an effect, and never changes.
 *
 * @param key unique within the step: the tool's name and its occurrence, as in {@code pay#2}
 * @param input as the step gave it
 */
public record Call(
    String step,
    String key,
    String tool,
    JsonValue input,
    String inputDigest,
    String idempotencyKey) {
  public boolean isSameEffect(Call other) {
    return step.equals(other.step) && key.equals(other.key);
  }
}
