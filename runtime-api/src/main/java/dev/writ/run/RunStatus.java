package dev.writ.run;

/** Where a run, or one of its steps, stands. */
public enum RunStatus {
  /** Executing, or it was when its process ended. */
  RUNNING("running"),
  /** Stopped at a wait. It holds no thread. */
  WAITING("waiting"),
  /** It cannot go on with the code that is registered now. It stays resumable. */
  BLOCKED("blocked"),
  /** Finished with its outputs. */
  SUCCEEDED("succeeded"),
  /** Finished with a failure. */
  FAILED("failed"),
  /** Finished because it was told to stop. */
  CANCELLED("cancelled"),
  /**
   * Of a step only: its condition was false, its needs were not met, or another step had failed.
   */
  SKIPPED("skipped");

  private final String name;

  RunStatus(String name) {
    this.name = name;
  }

  /** Whether this status is final. */
  public boolean isFinished() {
    return this != RUNNING && this != WAITING && this != BLOCKED;
  }

  /** The name in events, stores and the command line. */
  @Override
  public String toString() {
    return name;
  }
}
