package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.CallInput.Proceed;
import dev.writ.core.document.Durations;
import dev.writ.core.event.Actor;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallEvent.Answer;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Outcome;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Schema;
import dev.writ.core.json.Violation;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.Spending;
import dev.writ.core.state.Writes;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the events of the {@link Transition} table's moves, with {@link ApprovalMoves}, {@link
 * LimitMoves}, {@link LossMoves} and {@link FindingMoves}.
 */
final class CallMoves extends CallFacts {

  CallMoves(RunState state, CallId id, Activity activity, Decider.Host host, Instant now) {
    super(state, id, activity, host, now);
  }

  /** Gives the call an outcome with no dispatch. */
  Move settle(@Nullable Outcome outcome) {
    return Move.record(new CallEvent.Settled(call.id(), requireNonNull(outcome)));
  }

  /** Gives the call the outcome that a dispatch reported. */
  Move settle(int dispatch, Report.Known report) {
    Outcome outcome = report.outcome();
    Charge reserved = call.dispatch(dispatch).reserved();
    // However often it is sent, a write that is safe to repeat is charged once: to its last
    // dispatch.
    boolean chargedOnce = call.isWrite() && call.kind() != EffectKind.ONCE;
    boolean happened = outcome.mayHaveChanged() || (chargedOnce && call.output().isPresent());
    Charge charged =
        chargedOnce && dispatch < call.dispatches()
            ? reserved.callsOnly()
            : (happened ? reserved : reserved.callsOnly()).overriddenBy(report.charge());
    List<String> parents =
        report.artifacts().isEmpty() ? List.of() : state.step(call.id().step()).nearestArtifacts();
    return Move.record(
        new CallEvent.Settled(
            call.id(),
            outcome.failure() == null || call.isWrite()
                ? outcome
                : Outcome.failed(outcome.failure(), outcome.told(), false),
            dispatch,
            charged.equals(reserved) ? null : charged,
            report.artifacts().stream().map(one -> one.of(one.step(), parents)).toList(),
            report.further()));
  }

  Move repeatEarlierWrite() {
    Lineage.Write write = earlier().applied().orElseThrow();
    return repeat(
        write.inputDigest(), write.input(), requireNonNull(write.outcome()), write.step());
  }

  Move repeatTwin() {
    CallState twin = twin().orElseThrow();
    Outcome outcome = requireNonNull(twin.outcome());
    return repeat(
        twin.call().inputDigest(),
        twin.input(),
        outcome,
        outcome.sameAs().isEmpty() ? twin.step() : outcome.sameAs());
  }

  /**
   * The same call gets the earlier one's outcome. Any other is told that it was not made and what
   * was, since that outcome would report a write that never happened.
   */
  private Move repeat(String inputDigest, @Nullable JsonValue input, Outcome outcome, String step) {
    if (inputDigest.equals(call.call().inputDigest()) || call.input().equals(input)) {
      return settle(outcome.repeatedFrom(step));
    }
    String message =
        "This call was not made. %s may be called only once for '%s', and was already called with %s. That call %s"
            .formatted(
                call.tool(),
                call.authorization().businessKey(),
                input == null ? "other arguments" : Writes.excerpt(input),
                outcome.output() == null
                    ? "failed, and may have changed something."
                    : "succeeded, with the result " + Writes.excerpt(outcome.output()));
    return settle(Outcome.refused(new Failure(ErrorCode.BUSINESS_KEY_USED, message)));
  }

  /** The store shows only that a relative has the key, and not what became of its call. */
  Move refuseRelativesKey() {
    String message =
        "This call was not made. %s may be called only once for '%s', and a related run (a parent, a child or one of theirs) has sent such a call, or may have. Its outcome is not known here."
            .formatted(call.tool(), call.authorization().businessKey());
    return settle(Outcome.refused(new Failure(ErrorCode.BUSINESS_KEY_USED, message)));
  }

  /**
   * Opens the wait for a timer, a signal or a child, or fails the call if its time cannot be read.
   */
  Move pause() {
    boolean sleeps = call.tool().equals(Intrinsics.SLEEP);
    try {
      JsonObject input = call.input().asObject();
      Instant due =
          input
              .find("until")
              .map(time -> OffsetDateTime.parse(time.asText()).toInstant())
              .or(
                  () ->
                      input
                          .find(sleeps ? "for" : "expires")
                          .map(time -> now.plus(Durations.parse(time.asText()))))
              .orElse(null);
      String prompt =
          input
              .find("prompt")
              .map(value -> value instanceof JsonString text ? text.value() : value.toString())
              .orElse(
                  call.awaitedName().isEmpty()
                      ? "It waits for an answer."
                      : "It waits for the signal " + call.awaitedName() + ".");
      if (sleeps) {
        return Move.record(
            open(Wait.Kind.TIMER, "It sleeps until " + requireNonNull(due) + ".", due));
      }
      Wait.Kind kind = call.tool().equals(Intrinsics.AWAIT) ? Wait.Kind.CHILD : Wait.Kind.SIGNAL;
      return Move.record(
          Stream.concat(Stream.of(open(kind, prompt, due)), takeMail(nextWaitId()).stream())
              .toList());
    } catch (WritException | DateTimeParseException e) {
      return settle(
          Outcome.refused(
              new Failure(
                  ErrorCode.INVALID_INPUT, "The time to wait cannot be read. " + e.getMessage())));
    }
  }

  /** Closes the call's wait with the oldest mail that it can take, if there is any. */
  List<CallEvent> takeMail(String wait) {
    Schema expected = MailAnswers.expectedBy(call);
    return state.mailbox().named(call.awaitedName()).stream()
        .filter(mail -> expected.check(mail.value()).isEmpty())
        .limit(1)
        .<CallEvent>map(
            mail ->
                new CallEvent.Answered(
                    call.id(),
                    mail.isFromChild() ? Answer.CHILD_ENDED : Answer.SIGNALLED,
                    wait,
                    Outcome.of(mail.value()),
                    mail.by(),
                    "",
                    null,
                    mail.id()))
        .toList();
  }

  CallEvent doubt(String reason) {
    return open(Wait.Kind.IN_DOUBT, reason, null);
  }

  CallEvent open(Wait.Kind kind, String reason, @Nullable Instant expires) {
    return new CallEvent.WaitOpened(call.id(), kind, nextWaitId(), reason, expires, List.of());
  }

  String nextWaitId() {
    return state.waits().nextId(call.id().step(), call.id().key(), call.call().inputDigest());
  }

  /** All that need more of a counter share one wait. */
  Move awaitBudget(Spending.Shortfall lack) {
    return state
        .spending()
        .waitFor(lack.counter())
        .map(wait -> Move.hold(List.of(wait)))
        .orElseGet(() -> Move.record(Budgets.exhausted(state, lack, call.step())));
  }

  Move send(Proceed input) {
    return new Move(
        List.of(
            new CallEvent.Intent(
                call.id(),
                call.dispatches() + 1,
                host.process(),
                reservation(input),
                input.standing().uses())),
        Move.Next.SEND,
        List.of());
  }

  Move signal(CallInput.Signal input) {
    List<Violation> violations =
        MailAnswers.expectedBy(call)
            .check(Payloads.within(host.limits(), "The answer", input.answer()));
    if (!violations.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The answer does not fit what step "
              + call.step()
              + " waits for: "
              + Violation.describe(violations));
    }
    return close(Answer.SIGNALLED, Outcome.of(input.answer()), input.by());
  }

  Move close(Answer answer, @Nullable Outcome outcome, @Nullable Actor by) {
    return Move.record(
        new CallEvent.Answered(call.id(), answer, call.openWait(), outcome, by, "", null, ""));
  }

  Outcome expired(ErrorCode code, String what) {
    return Outcome.refused(new Failure(code, what + " by " + openWait().expires() + "."));
  }
}
