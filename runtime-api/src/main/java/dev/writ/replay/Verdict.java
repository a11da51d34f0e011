package dev.writ.replay;

/** How a replay or a comparison is judged. */
public enum Verdict {
  /** Everything was compared and matched. */
  ACCEPTABLE("acceptable"),
  /**
   * Nothing differed beyond the tolerances, but something was tolerated or could not be compared.
   */
  ACCEPTABLE_WITH_WARNINGS("acceptable_with_warnings"),
  /** Something differed, beyond any tolerances. */
  UNACCEPTABLE("unacceptable"),
  /** Nothing differed but a run is not certifiable, or the strictness is {@code observational}. */
  NON_CERTIFIABLE("non_certifiable");

  private final String name;

  Verdict(String name) {
    this.name = name;
  }

  /** Whether this is one of the two acceptable verdicts. */
  public boolean isAcceptable() {
    return this == ACCEPTABLE || this == ACCEPTABLE_WITH_WARNINGS;
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name;
  }
}
