package dev.writ.error;

import java.util.regex.Pattern;

/**
 * What went wrong, as a name that never changes. The set is open: later versions and tools add
 * codes, so compare with {@code equals} and expect others.
 *
 * @param code lower-case words joined by underscores
 */
public record ErrorCode(String code) implements java.io.Serializable {
  private static final Pattern FORM = Pattern.compile("[a-z][a-z0-9_]{0,63}");

  /** The API or the command line was called wrongly. */
  public static final ErrorCode INVALID_USE = new ErrorCode("invalid_use");

  /** Text is not JSON, or a value does not convert to or from a Java type. */
  public static final ErrorCode INVALID_JSON = new ErrorCode("invalid_json");

  /** A manifest cannot be read or compiled. */
  public static final ErrorCode INVALID_MANIFEST = new ErrorCode("invalid_manifest");

  /** A policy cannot be read. */
  public static final ErrorCode INVALID_POLICY = new ErrorCode("invalid_policy");

  /** The input of a run, step or tool does not fit its schema. */
  public static final ErrorCode INVALID_INPUT = new ErrorCode("invalid_input");

  /** The result of a step or tool does not fit its schema. */
  public static final ErrorCode INVALID_OUTPUT = new ErrorCode("invalid_output");

  /** An envelope is damaged, incomplete or not an envelope. */
  public static final ErrorCode INVALID_ENVELOPE = new ErrorCode("invalid_envelope");

  /** Something is larger than the host's limits allow. */
  public static final ErrorCode LIMIT_EXCEEDED = new ErrorCode("limit_exceeded");

  /** No such run, wait, artifact or file. */
  public static final ErrorCode NOT_FOUND = new ErrorCode("not_found");

  /**
   * The run id is taken by a run of another flow, in another mode, or with other inputs or context.
   */
  public static final ErrorCode RUN_CONFLICT = new ErrorCode("run_conflict");

  /** A run id was given where several waits could be meant. */
  public static final ErrorCode AMBIGUOUS_WAIT = new ErrorCode("ambiguous_wait");

  /** The wait was already answered otherwise, or is void. */
  public static final ErrorCode WAIT_CLOSED = new ErrorCode("wait_closed");

  /**
   * This process or another node may still be making the write, so nobody can know that it did not
   * happen.
   */
  public static final ErrorCode STILL_RUNNING = new ErrorCode("still_running");

  /** Something prevents a retry, repair, fork or compensation. No run was created. */
  public static final ErrorCode DERIVATION_BLOCKED = new ErrorCode("derivation_blocked");

  /** The run has been retried or repaired already. The message names its successor. */
  public static final ErrorCode ALREADY_CLAIMED = new ErrorCode("already_claimed");

  /** Policy does not allow the call. */
  public static final ErrorCode DENIED = new ErrorCode("denied");

  /** A person refused the call. */
  public static final ErrorCode APPROVAL_DENIED = new ErrorCode("approval_denied");

  /** A person approved the call with other arguments, so another call took its place. */
  public static final ErrorCode APPROVAL_AMENDED = new ErrorCode("approval_amended");

  /** The person lacks the role that the approval needs, or started its run. Nothing was changed. */
  public static final ErrorCode NOT_AN_APPROVER = new ErrorCode("not_an_approver");

  /** Nobody answered the approval in time. */
  public static final ErrorCode APPROVAL_EXPIRED = new ErrorCode("approval_expired");

  /** A tool reported a failure. */
  public static final ErrorCode TOOL_FAILED = new ErrorCode("tool_failed");

  /** A tool's receiver is down, overloaded or limiting requests. */
  public static final ErrorCode TOOL_UNAVAILABLE = new ErrorCode("tool_unavailable");

  /** A tenant has more work queued than {@code Limits.backlog}. No run was started. */
  public static final ErrorCode OVERLOADED = new ErrorCode("overloaded");

  /** A Java step threw. */
  public static final ErrorCode STEP_FAILED = new ErrorCode("step_failed");

  /** An {@code assert} step found its condition false. */
  public static final ErrorCode ASSERTION_FAILED = new ErrorCode("assertion_failed");

  /** An expression read a missing value or one of the wrong type. */
  public static final ErrorCode EXPRESSION_FAILED = new ErrorCode("expression_failed");

  /** A step, a call or {@code await} ran out of time. */
  public static final ErrorCode TIMEOUT = new ErrorCode("timeout");

  /** The run was cancelled or stopped, or the calling thread was interrupted. */
  public static final ErrorCode CANCELLED = new ErrorCode("cancelled");

  /** A write in doubt was reconciled as having happened and been undone. */
  public static final ErrorCode COMPENSATED = new ErrorCode("compensated");

  /** A tool or step that the run needs is not registered. */
  public static final ErrorCode TOOL_MISSING = new ErrorCode("tool_missing");

  /** A tool or step that the run needs differs from the one that the run started with. */
  public static final ErrorCode TOOL_CHANGED = new ErrorCode("tool_changed");

  /** A resumed step did not repeat its recorded calls, or cannot read a recorded result. */
  public static final ErrorCode STEP_DIVERGED = new ErrorCode("step_diverged");

  /** A secret that the run needs is not set or cannot be read. */
  public static final ErrorCode SECRET_MISSING = new ErrorCode("secret_missing");

  /** A model's provider rejected the request, or the generation failed. */
  public static final ErrorCode PROVIDER_FAILED = new ErrorCode("provider_failed");

  /**
   * A model's provider is down, overloaded or limiting requests, or its replies keep getting lost.
   */
  public static final ErrorCode PROVIDER_UNAVAILABLE = new ErrorCode("provider_unavailable");

  /** A model, or its provider's filter, refused. */
  public static final ErrorCode MODEL_REFUSED = new ErrorCode("model_refused");

  /** A model's reply ran into its output limit. */
  public static final ErrorCode MODEL_TRUNCATED = new ErrorCode("model_truncated");

  /** A request does not fit the model's window, and compacting it does not help. */
  public static final ErrorCode CONTEXT_OVERFLOW = new ErrorCode("context_overflow");

  /** An agent used all of its turns without an answer. */
  public static final ErrorCode MAX_TURNS = new ErrorCode("max_turns");

  /** Verification failed, or a person refused what was escalated. */
  public static final ErrorCode VERIFICATION_FAILED = new ErrorCode("verification_failed");

  /** The flow's determinism or entropy budget does not allow the call. */
  public static final ErrorCode ENTROPY_EXHAUSTED = new ErrorCode("entropy_exhausted");

  /** A dataset's bytes do not have the hash that was declared or found at the start. */
  public static final ErrorCode DATASET_CHANGED = new ErrorCode("dataset_changed");

  /** A frozen version of a flow or dataset was used before with other content. */
  public static final ErrorCode FROZEN = new ErrorCode("frozen");

  /** The flow is a draft, or it or a dataset is deprecated and that was not allowed. */
  public static final ErrorCode NOT_RELEASED = new ErrorCode("not_released");

  /** The run was purged, and its id cannot be used again. */
  public static final ErrorCode PURGED = new ErrorCode("purged");

  /** The store's key is missing, wrong or no longer current. */
  public static final ErrorCode STORE_KEY = new ErrorCode("store_key");

  /** The JVM ran out of memory, or could not load a class. The run is blocked, and can resume. */
  public static final ErrorCode HOST_FAILED = new ErrorCode("host_failed");

  /**
   * A write was not made, because its business key was used with other arguments or by a related
   * run.
   */
  public static final ErrorCode BUSINESS_KEY_USED = new ErrorCode("business_key_used");

  /** A call was not made, because a later message came to its session. */
  public static final ErrorCode SUPERSEDED = new ErrorCode("superseded");

  /** The session was closed or cancelled, or has expired. The message was not stored. */
  public static final ErrorCode SESSION_CLOSED = new ErrorCode("session_closed");

  /** The runtime or store is closed. */
  public static final ErrorCode CLOSED = new ErrorCode("closed");

  /** Another process or runtime has the store open. */
  public static final ErrorCode STORE_LOCKED = new ErrorCode("store_locked");

  /** The store has been moved, or a move from it or into it is unfinished. Nothing was written. */
  public static final ErrorCode STORE_MOVED = new ErrorCode("store_moved");

  /** Stored bytes are not what was written. */
  public static final ErrorCode STORE_CORRUPT = new ErrorCode("store_corrupt");

  /** The store was written by a later version of Writ. */
  public static final ErrorCode STORE_TOO_NEW = new ErrorCode("store_too_new");

  /** Another writer appended to the run first. Nothing was written. */
  public static final ErrorCode STORE_CONFLICT = new ErrorCode("store_conflict");

  /** The store could not be opened, read or written. */
  public static final ErrorCode STORE_FAILED = new ErrorCode("store_failed");

  /** A fault in Writ itself. */
  public static final ErrorCode INTERNAL = new ErrorCode("internal");

  /** Checks the form of the code. */
  public ErrorCode {
    if (!FORM.matcher(code).matches()) {
      throw new WritException(
          INVALID_USE,
          "An error code is lower-case words joined by underscores, not '" + code + "'.");
    }
  }

  @Override
  public String toString() {
    return code;
  }
}
