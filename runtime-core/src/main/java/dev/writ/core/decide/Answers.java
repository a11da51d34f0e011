package dev.writ.core.decide;

import dev.writ.core.event.Actor;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallEvent.Answer;
import dev.writ.core.event.CallId;
import dev.writ.core.event.EventCodec;
import dev.writ.core.event.JournalEvent;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.RunEvent;
import dev.writ.core.guard.Receipt;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.WaitState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Budget;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.RunId;
import dev.writ.run.Wait;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What people and other systems say to a run. This finds the wait that an id names, and lets an
 * answer that is sent again change nothing. A refused answer throws, and records nothing.
 */
public final class Answers {
  private final RunState state;
  private final long generation;
  private final Decider.Output output;
  private final BiConsumer<CallId, CallInput> calls;

  Answers(
      RunState state, long generation, Decider.Output output, BiConsumer<CallId, CallInput> calls) {
    this.generation = generation;
    this.state = state;
    this.output = output;
    this.calls = calls;
  }

  public MailAnswers mail() {
    return new MailAnswers(state, output, calls);
  }

  /** The run that a wait's id, or a run's, belongs to. */
  public static RunId runOf(String waitId) {
    return RunId.of(waitId.replaceFirst("(?s):.*", ""));
  }

  public void approve(String id, Actor by) {
    answer(
        id, Wait.Kind.APPROVAL, new CallInput.Approve(by), closer -> was(closer, Answer.APPROVED));
  }

  public void approveWith(String id, JsonValue input, Actor by) {
    answer(
        id,
        Wait.Kind.APPROVAL,
        new CallInput.Amend(input, by),
        closer ->
            closer instanceof CallEvent.Answered same
                && (input.equals(same.replacement())
                    || (was(same, Answer.APPROVED) && input.digest().equals(same.inputDigest()))));
  }

  public void deny(String id, Actor by, String message) {
    answer(
        id,
        Wait.Kind.APPROVAL,
        new CallInput.Deny(by, message),
        closer -> was(closer, Answer.DENIED));
  }

  public void signal(String id, JsonValue value, Actor by) {
    answer(
        id,
        Wait.Kind.SIGNAL,
        new CallInput.Signal(value, by),
        closer ->
            closer instanceof CallEvent.Answered same && Outcome.of(value).equals(same.outcome()));
  }

  public void reconcile(String id, Reconciliation finding, Actor by, OtherWriters others) {
    answer(
        id,
        Wait.Kind.IN_DOUBT,
        new CallInput.Reconcile(finding, by, others),
        closer -> closer instanceof CallEvent.Reconciled same && isSame(finding, same.outcome()));
  }

  private static boolean isSame(Reconciliation finding, @Nullable Outcome found) {
    Reconciliation earlier =
        found == null
            ? Reconciliation.notApplied()
            : found.output() == null
                ? Reconciliation.compensated()
                : Reconciliation.applied(found.output());
    return earlier.outcome().equals(finding.outcome()) && earlier.result().equals(finding.result());
  }

  public void raise(Budget totals, Actor by) {
    Budgets.raise(state, totals.limits(), by).ifPresent(output::record);
  }

  /**
   * Vouches that the original of a restored run made no further write. That settles the doubts
   * which only this question caused.
   */
  public void release(Actor by) {
    if (state.generations().known() < generation && !state.status().isFinished()) {
      output.record(new RunEvent.Released(generation, by));
      for (CallState call : callsIn(CallState.Phase.IN_DOUBT)) {
        if (call.sent().stream()
            .allMatch(one -> !one.isUnresolved() || one.process().isOriginal())) {
          calls.accept(
              call.id(),
              new CallInput.Reconcile(
                  Reconciliation.notApplied(), by, new OtherWriters(Map.of(), true)));
        }
      }
    }
  }

  /** Ends every back-off and every hold, since somebody thinks that the cause is gone. */
  public void retryNow() {
    callsIn(CallState.Phase.BACKING_OFF)
        .forEach(call -> calls.accept(call.id(), new CallInput.Expire()));
    recheckHolds(wait -> true);
  }

  /** Has each call look again that a limit or a pause holds in one of those waits. */
  public void recheckHolds(Predicate<WaitState> which) {
    callsIn(CallState.Phase.HELD).stream()
        .filter(call -> state.waits().find(call.openWait()).filter(which).isPresent())
        .forEach(call -> calls.accept(call.id(), new CallInput.Expire()));
  }

  private List<CallState> callsIn(CallState.Phase phase) {
    return state.waits().open().stream()
        .filter(wait -> wait.call() != null)
        .map(wait -> state.calls().get(wait.about()))
        .filter(call -> call.phase() == phase)
        .toList();
  }

  public void cancel(Actor by) {
    if (!state.status().isFinished() && state.cancellation().isEmpty()) {
      output.record(
          new RunEvent.CancelRequested(
              new Failure(ErrorCode.CANCELLED, by.did("The run was cancelled")), by));
    }
  }

  /** The host vouches for something that no call shows. */
  public void attest(String kind, JsonValue details, Actor by) {
    if (state.status().isFinished()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Run " + state.setup().id() + " has finished, and takes no more evidence.");
    }
    Receipt.Attestation word = new Receipt.Attestation(kind, details.asObject(), 0);
    output.record(new RunEvent.Attested(word.kind(), word.details(), by));
  }

  private void answer(
      String id, Wait.Kind kind, CallInput input, Predicate<JournalEvent> isSameAnswer) {
    String meant = meant(id, kind);
    Optional<JournalEvent> closer = state.waits().closedBy(meant);
    if (closer.isEmpty()) {
      WaitState wait =
          state
              .waits()
              .find(meant)
              .filter(open -> open.kind().equals(kind))
              .orElseThrow(
                  () ->
                      new WritException(
                          ErrorCode.NOT_FOUND,
                          id + " names no wait of kind " + kind + ". " + whatIsOpen()));
      calls.accept(wait.about(), input);
    } else if (was(closer.get(), Answer.EXPIRED)) {
      throw new WritException(
          ErrorCode.APPROVAL_EXPIRED,
          "Approval " + meant + " has expired, and its call was refused.");
    } else if (!isSameAnswer.test(closer.get())) {
      Actor by =
          closer.get() instanceof CallEvent.Answered answer
              ? answer.by()
              : closer.get() instanceof CallEvent.Reconciled finding ? finding.by() : null;
      throw new WritException(
          ErrorCode.WAIT_CLOSED,
          "Wait %s is already closed (%s%s)."
              .formatted(
                  meant,
                  EventCodec.encode(closer.get()).type(),
                  by == null ? "" : ", by " + by.name()));
    }
  }

  private static boolean was(JournalEvent closer, Answer answer) {
    return closer instanceof CallEvent.Answered closed && closed.answer() == answer;
  }

  /**
   * A run's id stands for a wait only while the run has ever had just one of that kind. Otherwise
   * an answer that was sent twice would answer the next wait, which its sender has never seen.
   */
  private String meant(String id, Wait.Kind kind) {
    List<String> candidates = state.waits().everOpened(kind);
    if (!id.equals(state.setup().id().value()) || candidates.isEmpty()) {
      return id;
    } else if (candidates.size() > 1) {
      throw new WritException(
          ErrorCode.AMBIGUOUS_WAIT,
          "Run %s has had %s waits of kind %s, so its id names none of them, and nothing was changed. Give the wait's own id. %s"
              .formatted(id, candidates.size(), kind, whatIsOpen()));
    }
    return candidates.get(0);
  }

  private String whatIsOpen() {
    return state.waits().open().isEmpty()
        ? "The run's status is " + state.status() + "."
        : state.waits().open().stream()
            .map(
                wait ->
                    "%s (%s%s in step %s)"
                        .formatted(
                            wait.id(),
                            wait.kind(),
                            wait.call() == null
                                ? ""
                                : ", " + state.calls().get(wait.about()).tool(),
                            wait.step()))
            .collect(Collectors.joining(", ", "The run waits for ", "."));
  }
}
