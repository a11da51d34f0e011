package dev.writ.core.event;

import dev.writ.Derivation;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.run.RunId;
import dev.writ.run.RunStatus;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An event about a run as a whole. */
public sealed interface RunEvent extends JournalEvent {
  /**
   * The first event. It pins the behaviour version, mode, plan, inputs, context, workspace,
   * ceiling, datasets and discovered schemas, the store's generation, and what the run inherits. It
   * says who started the run only if the host did.
   */
  record Started(RunSetup setup, JsonObject environment, @Nullable Actor by) implements RunEvent {}

  /** The host's ceiling is no longer the one that the run last had. */
  record CeilingChanged(@Nullable PolicyValue ceiling) implements RunEvent {}

  /** Nothing executed since the last event. In a cluster it opens a turn, and names its process. */
  record Recovered(@Nullable ProcessName process) implements RunEvent {}

  /**
   * For that long, the run had done nothing but wait for a thread. Its budget for time is not
   * charged for it.
   */
  record Queued(long millis) implements RunEvent {}

  /** A counter of the budget has run out, and the run waits for a raise. */
  record BudgetExhausted(String waitId, String counter, String step, String reason)
      implements RunEvent {}

  /** Somebody has given counters new limits, which are totals and not increases. */
  record BudgetRaised(Map<String, BigDecimal> limits, Actor by) implements RunEvent {}

  /** The run cannot go on for that reason, and can be resumed. */
  record Blocked(Failure why) implements RunEvent {}

  /**
   * Somebody vouches that the run made no write which this generation of its store does not know
   * of.
   */
  record Released(long generation, Actor by) implements RunEvent {}

  /** The run is going on in a copy of its store, of that generation. */
  record Restored(long generation) implements RunEvent {}

  /** A blocked run is tried again. */
  record Unblocked() implements RunEvent {}

  /** The host vouches for something that no call shows. */
  record Attested(String kind, JsonObject details, Actor by) implements RunEvent {}

  /** Every step has finished, and the step that verifies the run joins it. */
  record Verifying() implements RunEvent {}

  /** Somebody has resumed the run. */
  record ResumeRequested(Actor by) implements RunEvent {}

  /** The run is to stop. It ends with a later event. */
  record CancelRequested(Failure why, @Nullable Actor by) implements RunEvent {}

  /** The simulated outputs are those that rest on a dry run's made-up values. */
  record Succeeded(JsonObject outputs, List<String> simulated) implements RunEvent {}

  /** The run failed, or was cancelled. */
  record Stopped(RunStatus status, Failure why) implements RunEvent {}

  /** A retry, repair or compensation succeeds the run. */
  record Claimed(Derivation.Kind kind, RunId successor, Actor by) implements RunEvent {}

  /**
   * A session's message, a named signal or the end of a child came to the run's mailbox, as {@code
   * message.received}.
   */
  record Received(Mail mail) implements RunEvent {}

  /** A session takes its oldest message, and the steps of its flow join the run once more. */
  record TurnStarted(Mail message) implements RunEvent {}

  /**
   * The steps of a turn have finished.
   *
   * @param conversation what the next turn's model is told has been said
   */
  record TurnEnded(
      String messageId,
      JsonObject outputs,
      List<String> simulated,
      @Nullable Failure failure,
      JsonArray conversation)
      implements RunEvent {
    public RunStatus status() {
      if (failure == null) {
        return RunStatus.SUCCEEDED;
      }
      return failure.code().equals(ErrorCode.SUPERSEDED) ? RunStatus.CANCELLED : RunStatus.FAILED;
    }
  }

  /**
   * The sender of a message has another flow or other settings, on which the session goes on after
   * the turn that is under way.
   *
   * @param setup as {@link EventCodec#setupOf} reads it. It has been admitted.
   */
  record Redeployed(JsonObject setup) implements RunEvent {}

  /** Why a session's run takes no more messages. */
  enum Closing {
    CLOSED,
    EXPIRED,
    /** They go to the session's next run, and so do those that wait. */
    CONTINUED
  }

  /** {@code session.closed}, {@code session.expired} or {@code session.continued}. */
  record Closed(Closing why, @Nullable Actor by) implements RunEvent {}

  /** What the run's end means for its parent, its children and its session has been done. */
  record Reported() implements RunEvent {}
}
