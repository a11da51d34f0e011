package dev.writ.core.event;

/**
 * The checks that decide a call before any rule of a policy does. An event holds one as its rule.
 */
public enum GateCheck {
  SCHEMA("the tool's input schema"),
  GRANTS("the run's grants"),
  STEP_TOOLS("the step's tools"),
  ASK_WHEN("the tool's askWhen condition"),
  TOOL_SETTINGS("the tool's own settings"),
  ENTROPY("the entropy budget");

  private final String storedName;

  GateCheck(String storedName) {
    this.storedName = storedName;
  }

  public String storedName() {
    return storedName;
  }
}
