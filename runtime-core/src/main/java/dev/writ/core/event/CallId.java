package dev.writ.core.event;

/**
 * Names a call within its run.
 *
 * @param key the tool's name and its occurrence in the step, as in {@code pay#2}
 */
public record CallId(String step, String key) {
  private static final String REPLACEMENT = "'";

  /**
   * The call that takes this one's place if an approver changes its arguments, as {@code pay#2'}.
   */
  public CallId replacement() {
    return new CallId(step, key + REPLACEMENT);
  }

  public boolean isReplacement() {
    return key.endsWith(REPLACEMENT);
  }

  /** The inverse of {@link #replacement}. */
  public CallId replaced() {
    return new CallId(step, key.substring(0, key.length() - REPLACEMENT.length()));
  }
}
