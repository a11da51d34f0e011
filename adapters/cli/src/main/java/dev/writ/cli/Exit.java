package dev.writ.cli;

import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.run.Run;
import dev.writ.run.RunStatus;
import dev.writ.run.SessionTurn;
import dev.writ.server.internal.RunJson;

/** The exit codes. */
enum Exit {
  SUCCESS(0, "Success."),
  FAULT(1, "A fault in Writ itself."),
  INVALID(
      2, "Invalid input: an option, manifest, policy or value, or a missing file, run or secret."),
  WAITING(3, "The run waits or is blocked, or an answer, a grant or a derived run was refused."),
  FAILED(4, "The run, the verification, the replay or the evaluation failed."),
  STORE(5, "The store is locked, damaged or unusable, or the host does not answer."),
  PROVIDER(6, "A model's provider failed, or its reply was refused or truncated."),
  CANCELLED(130, "The run was cancelled, or Ctrl-C was pressed.");

  private final int code;
  private final String meaning;

  Exit(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }

  /** An idle session exits as its last turn ended. */
  static Exit of(Run run) {
    RunStatus status =
        RunJson.lastTurn(run)
            .filter(turn -> RunJson.isIdle(run))
            .map(SessionTurn::status)
            .orElse(run.status());
    // These two send an operator somewhere other than the flow, whatever became of the run.
    return run.failure()
        .map(Failure::code)
        .filter(code -> of(code) == PROVIDER || code.equals(ErrorCode.SECRET_MISSING))
        .map(Exit::of)
        .orElse(of(status));
  }

  private static Exit of(RunStatus status) {
    return switch (status) {
      case SUCCEEDED, SKIPPED -> SUCCESS;
      case RUNNING, WAITING, BLOCKED -> WAITING;
      case FAILED -> FAILED;
      case CANCELLED -> CANCELLED;
    };
  }

  static Exit of(ErrorCode error) {
    return switch (error.code()) {
      case "ambiguous_wait",
          "wait_closed",
          "session_closed",
          "approval_expired",
          "not_an_approver",
          "still_running",
          "denied",
          "unauthenticated",
          "forbidden",
          "derivation_blocked",
          "already_claimed",
          "not_released",
          "frozen" ->
          WAITING;
      case "invalid_envelope", "tool_missing", "tool_changed" -> FAILED;
      case "provider_failed", "provider_unavailable", "model_refused", "model_truncated" ->
          PROVIDER;
      case "cancelled" -> CANCELLED;
      case "unavailable", "rate_limited", "closed" -> STORE;
      case "internal" -> FAULT;
      default -> error.code().startsWith("store_") ? STORE : INVALID;
    };
  }

  int code() {
    return code;
  }

  String meaning() {
    return meaning;
  }
}
