package dev.writ.core.event;

/**
 * Names a call within its run.
 *
 * @param key the tool's name and its occurrence in the step, as in {@code pay#2}
 */
public record CallId(String step, String key) {}
