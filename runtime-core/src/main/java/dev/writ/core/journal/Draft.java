package dev.writ.core.journal;

import dev.writ.json.JsonObject;

/**
 * An event that has been decided on and has no place in the chain yet.
 *
 * @param step the step that it concerns, or the empty string
 */
public record Draft(String type, String step, JsonObject data) {}
