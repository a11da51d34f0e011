package dev.writ.core.json;

import java.util.List;
import java.util.stream.Collectors;

/**
 * One way in which a value does not fit.
 *
 * @param path as {@link JsonPaths} writes it; empty for the value itself
 */
public record Violation(String path, String message) {
  private static final int MAX_SHOWN = 10;

  /** The violations on one line, in an order that does not depend on how they were found. */
  public static String describe(List<Violation> violations) {
    String shown =
        violations.stream()
            .map(Violation::toString)
            .sorted()
            .limit(MAX_SHOWN)
            .collect(Collectors.joining("; "));
    return violations.size() > MAX_SHOWN
        ? shown + "; and " + (violations.size() - MAX_SHOWN) + " more"
        : shown;
  }

  @Override
  public String toString() {
    return path.isEmpty() ? message : path + ": " + message;
  }
}
