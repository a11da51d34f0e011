package dev.writ.core.event;

/**
 * Names one runtime in one process.
 *
 * @param since when the process began, in milliseconds; zero where the operating system does not
 *     tell
 */
public record ProcessName(long pid, long since, String runtime) {}
