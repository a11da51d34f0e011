package dev.writ.core.event;

/** How much of a step rests on a dry run's made-up results, from least to most. */
public enum Simulated {
  NONE,
  /** Its input or output does. That spreads to the steps that read it. */
  VALUE,
  /** Whether it ran at all does. That spreads to every step that needs it. */
  BRANCH;

  public Simulated and(Simulated other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
