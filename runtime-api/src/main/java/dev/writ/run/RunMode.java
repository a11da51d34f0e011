package dev.writ.run;

/** What is behind the gate. */
public enum RunMode {
  /** Compiles the flow. There is no run and no store, so this mode is {@code Writ.plan}. */
  PLAN("plan"),
  /** Stores a run whose effects, reads included, are simulated, with what policy would decide. */
  DRY_RUN("dry-run"),
  /** Executes effects under policy. */
  LIVE("live");

  private final String name;

  RunMode(String name) {
    this.name = name;
  }

  /** The name in events and on the command line. */
  @Override
  public String toString() {
    return name;
  }
}
