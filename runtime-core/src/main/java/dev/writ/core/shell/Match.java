package dev.writ.core.shell;

/** An answer about a command of which some words are known only when it runs. */
public enum Match {
  NO,
  MAYBE,
  YES;

  public static Match of(boolean known) {
    return known ? YES : NO;
  }

  public Match or(Match other) {
    return compareTo(other) >= 0 ? this : other;
  }

  public Match and(Match other) {
    return compareTo(other) <= 0 ? this : other;
  }
}
