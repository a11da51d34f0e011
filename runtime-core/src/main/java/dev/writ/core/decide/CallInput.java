package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Actor;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What can happen to a call. {@link Transition} says what follows. */
sealed interface CallInput {
  /**
   * Its step is waiting for it.
   *
   * @param termsTime when its terms were given
   */
  record Proceed(@Nullable Terms terms, Instant termsTime, boolean backedOff) implements CallInput {
    Standing standing() {
      return prepared().standing();
    }

    Terms prepared() {
      return requireNonNull(terms);
    }
  }

  record Reported(int dispatch, Report report, boolean hasFallback) implements CallInput {}

  /** It is in doubt, and its hook might know more than it did. */
  record Reconsider() implements CallInput {}

  /**
   * Its look-up hook has answered.
   *
   * @param ended whether every dispatch had left the tool's code when the hook began to look
   */
  record LookedUp(Activity.Question question, boolean ended, HookAnswer answer)
      implements CallInput {}

  record Approve(Actor by) implements CallInput {}

  /** Somebody approves these arguments in place of the call's own. */
  record Amend(JsonValue input, Actor by) implements CallInput {}

  /** The message is for the model, which is told neither who refused nor why. */
  record Deny(Actor by, String message) implements CallInput {}

  record Signal(JsonValue answer, Actor by) implements CallInput {}

  /** Mail of the name that it waits for has come. */
  record CheckMail() implements CallInput {}

  record Reconcile(Reconciliation finding, Actor by, OtherWriters others) implements CallInput {}

  /** The time of its wait, or of its next look-up, has come. */
  record Expire() implements CallInput {}

  /**
   * Its step timed out, was cancelled or belongs to a flow that is lost, or a message supersedes
   * it.
   */
  record Stop(Failure why) implements CallInput {}
}
