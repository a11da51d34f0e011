package dev.writ.core.event;

import dev.writ.core.policy.Demand;
import dev.writ.core.policy.LimitUse;
import dev.writ.core.policy.Ruling;
import dev.writ.json.JsonValue;
import dev.writ.run.Wait;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An event about one call. Dispatches are numbered from 1. */
public sealed interface CallEvent extends JournalEvent {
  CallId id();

  /**
   * A step asked for the call.
   *
   * @param entropy the source that the call draws on, or the empty string
   * @param overrun whether that source was already used up
   */
  record Requested(Call call, Authorization authorization, String entropy, boolean overrun)
      implements CallEvent {
    public Requested(Call call, Authorization authorization) {
      this(call, authorization, "", false);
    }

    @Override
    public CallId id() {
      return call.id();
    }
  }

  /**
   * The call waits for an approval, a timer, a signal, a child or a finding. The types are {@code
   * approval.requested}, {@code timer.set}, {@code signal.requested}, {@code child.awaited} and
   * {@code effect.in_doubt}. Only an approval has demands.
   */
  record WaitOpened(
      CallId id,
      Wait.Kind kind,
      String waitId,
      String reason,
      @Nullable Instant expires,
      List<Demand> demands)
      implements CallEvent {}

  /** Somebody has approved, and the wait stays open for further people. */
  record Endorsed(CallId id, String waitId, Actor by) implements CallEvent {}

  /** The approval is still unanswered. */
  record Reminded(CallId id, String waitId) implements CallEvent {}

  /** From now on that role may answer for that rule too. */
  record Escalated(CallId id, String waitId, String rule, String role) implements CallEvent {}

  /**
   * What the limits said, where no intent records it: they deny or ask, or the run dispatches
   * nothing.
   *
   * @param shared whether the store counts the call, as it does one that a host reports as it
   *     happens
   */
  record Limited(CallId id, Ruling ruling, List<LimitUse> limits, boolean shared)
      implements CallEvent {}

  /**
   * The call waits for room in a limit, or for the end of a pause.
   *
   * @param room when there should be room, if that is known
   * @param recheck when the call looks again
   * @param place its place in the queue of each limit that it waits for
   */
  record Held(
      CallId id,
      Wait.Kind kind,
      String waitId,
      String reason,
      @Nullable Instant room,
      Instant recheck,
      List<LimitUse> limits,
      @Nullable Instant place)
      implements CallEvent {}

  /** What closes a wait for an approval, a timer, a signal, a child, a limit or a pause. */
  enum Answer {
    APPROVED,
    AMENDED,
    RECHECK,
    DENIED,
    EXPIRED,
    VOIDED,
    FIRED,
    SIGNALLED,
    CHILD_ENDED
  }

  /**
   * A wait was closed. The types are {@code timer.fired}, {@code signal.received}, {@code
   * child.ended}, {@code effect.hold_ended} and those that end an approval.
   *
   * @param outcome null if the call goes on: it was approved, or its back-off or its hold is over
   * @param inputDigest of the arguments that a person decided on, or the empty string
   * @param replacement the arguments that they approved instead
   * @param messageId of the mail that was taken, or the empty string
   */
  record Answered(
      CallId id,
      Answer answer,
      String waitId,
      @Nullable Outcome outcome,
      @Nullable Actor by,
      String inputDigest,
      @Nullable JsonValue replacement,
      String messageId)
      implements CallEvent {}

  /** The call is about to be dispatched. Only this process may make that dispatch. */
  record Intent(
      CallId id, int dispatch, ProcessName process, Charge reserved, List<LimitUse> limits)
      implements CallEvent {}

  /** An excerpt of what a dispatch has streamed. It is for diagnosis, and never a result. */
  record Progress(CallId id, int dispatch, long characters, String tail) implements CallEvent {}

  /**
   * The call has its outcome, as {@code effect.succeeded} or {@code effect.failed}.
   *
   * @param dispatch the one that reported it, or 0 if it needed none
   * @param charged null if that is what the intent reserved
   * @param further the other arguments that the tool had judged, in that order
   */
  record Settled(
      CallId id,
      Outcome outcome,
      int dispatch,
      @Nullable Charge charged,
      List<ArtifactValue> artifacts,
      List<Judged> further)
      implements CallEvent {
    public Settled(CallId id, Outcome outcome) {
      this(id, outcome, 0, null, List.of(), List.of());
    }
  }

  /**
   * Arguments that a tool came to during a dispatch, such as a redirect's, and whether it could go
   * on.
   */
  record Judged(JsonValue input, boolean allowed) {}

  /**
   * A dispatch changed nothing and does not count, because the host could not make it or its
   * receiver was unavailable.
   */
  record Withdrawn(CallId id, int dispatch, String reason) implements CallEvent {}

  /** What is known of a dispatch that has no known outcome. */
  enum Loss {
    /** It may still be in its tool's code. */
    UNATTENDED,
    /** Its time ran out, and it may still be in its tool's code. */
    TIMED_OUT,
    /** It has left its tool's code. */
    ENDED
  }

  /**
   * A dispatch has no known outcome.
   *
   * @param uncounted whether trouble around the run is the cause, which uses up none of the call's
   *     dispatches
   * @param charged given if that has grown
   */
  record Lost(
      CallId id,
      int dispatch,
      Loss loss,
      boolean uncounted,
      String reason,
      @Nullable Charge charged)
      implements CallEvent {}

  /**
   * A look-up hook's answer settled nothing. The hook is asked again at the time, if one is given.
   *
   * @param notApplied whether the hook said so, which could not be believed yet
   */
  record LookedUp(CallId id, boolean notApplied, String remark, @Nullable Instant again)
      implements CallEvent {}

  /** The time has come to ask the look-up hook again. */
  record LookUpDue(CallId id) implements CallEvent {}

  /**
   * A person or a hook has found out what became of a write.
   *
   * @param outcome null exactly when the write was not applied
   * @param waitId of the doubt that this closes, or the empty string
   * @param unproven whether it was called not applied although a process that nobody saw end could
   *     still make it
   */
  record Reconciled(
      CallId id,
      @Nullable Outcome outcome,
      String waitId,
      Actor by,
      boolean byHook,
      boolean unproven)
      implements CallEvent {}
}
