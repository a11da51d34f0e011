package dev.writ.run;

/** What is behind the gate. */
public enum RunMode {
  /** Compiles the flow. There is no run and no store, so this mode is {@code Writ.plan}. */
  PLAN("plan"),
  /** Stores a run whose effects, reads included, are simulated, with what policy would decide. */
  DRY_RUN("dry-run"),
  /**
   * Judges calls that the host reports, and controls nothing. Such a run begins with {@code
   * Runs.observe}.
   */
  OBSERVE("observe"),
  /** Executes effects under policy. */
  LIVE("live"),
  /**
   * Like live, but failed verification and limits on determinism are only recorded. The host must
   * allow it.
   */
  UNSAFE("unsafe");

  private final String name;

  RunMode(String name) {
    this.name = name;
  }

  /** Whether tools are really called. */
  public boolean dispatches() {
    return this == LIVE || this == UNSAFE;
  }

  /** The name in events and on the command line. */
  @Override
  public String toString() {
    return name;
  }
}
