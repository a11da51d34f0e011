package dev.writ.server;

import java.util.Locale;

/** What a caller may do within its tenant. Each role may do all that the ones before it may. */
public enum Role {
  /** Reads, exports, replays and compares runs, and reads pauses and limits. */
  VIEWER,
  /** Also answers waits: approves, denies, signals and reconciles. */
  APPROVER,
  /**
   * Also starts, resumes, cancels, derives and observes runs, sends messages to sessions and closes
   * them, raises budgets and pauses rules.
   */
  OPERATOR;

  /** The name in the API. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
