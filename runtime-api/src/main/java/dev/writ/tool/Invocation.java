package dev.writ.tool;

import dev.writ.json.Json;

/**
 * One of several calls that a step makes together.
 *
 * @param tool the name of one of the step's tools
 * @param input anything that {@link Json#from} converts
 */
public record Invocation(String tool, Object input) {}
