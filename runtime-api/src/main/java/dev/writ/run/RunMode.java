package dev.writ.run;

/** What is behind the gate. */
public enum RunMode {
  /** Compiles the flow. There is no run and no store, so this mode is {@code Writ.plan}. */
  PLAN("plan"),
  /**
   * Stores a run whose effects, reads included, are simulated, with what policy would decide.
   *
   * <p>A signal's answer is a sample of its schema, and a loop whose pass is simulated ends after
   * that pass. A step that fails on simulated values is noted and taken as a success, unless policy
   * or the entropy budget refused its call.
   */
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
   *
   * <p>Policy, approvals, escalations and budgets still hold. A runtime that does not allow the
   * mode refuses to start such a run, and blocks one that it finds.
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
