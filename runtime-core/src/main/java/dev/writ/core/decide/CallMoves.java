package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.CallInput.Proceed;
import dev.writ.core.document.Durations;
import dev.writ.core.event.Actor;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallEvent.Answer;
import dev.writ.core.event.CallEvent.Loss;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Charge;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.Lineage;
import dev.writ.core.event.Outcome;
import dev.writ.core.event.ProcessName;
import dev.writ.core.event.RunEvent;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Schema;
import dev.writ.core.json.Violation;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Ruling;
import dev.writ.core.state.CallState;
import dev.writ.core.state.Dispatch;
import dev.writ.core.state.RunState;
import dev.writ.core.state.Spending;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.Reconciliation;
import dev.writ.run.Wait;
import dev.writ.tool.EffectKind;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes the events of the {@link Transition} table's moves. */
final class CallMoves extends CallFacts {
  private static final int MAX_EXCERPT = 3000;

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
                input == null ? "other arguments" : excerpt(input),
                outcome.output() == null
                    ? "failed, and may have changed something."
                    : "succeeded, with the result " + excerpt(outcome.output()));
    return settle(Outcome.refused(new Failure(ErrorCode.BUSINESS_KEY_USED, message)));
  }

  private static String excerpt(JsonValue value) {
    String text = value.toString();
    return text.length() <= MAX_EXCERPT
        ? text
        : text.substring(0, text.offsetByCodePoints(MAX_EXCERPT, -1)) + "…";
  }

  Move ask(Ruling ruling) {
    Duration expires = ruling.expires();
    return Move.record(
        open(
            Wait.Kind.APPROVAL,
            ruling.rule(),
            expires == null ? null : now.plus(expires).truncatedTo(ChronoUnit.MILLIS)));
  }

  /** Opens the wait of a timer or a signal, or fails the call if its time cannot be read. */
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
              .orElse("It waits for an answer.");
      return Move.record(
          sleeps
              ? open(Wait.Kind.TIMER, "It sleeps until " + requireNonNull(due) + ".", due)
              : open(Wait.Kind.SIGNAL, prompt, due));
    } catch (WritException | DateTimeParseException e) {
      return settle(
          Outcome.refused(
              new Failure(
                  ErrorCode.INVALID_INPUT, "The time to wait cannot be read. " + e.getMessage())));
    }
  }

  CallEvent doubt(String reason) {
    return open(Wait.Kind.IN_DOUBT, reason, null);
  }

  private CallEvent open(Wait.Kind kind, String reason, @Nullable Instant expires) {
    return new CallEvent.WaitOpened(
        call.id(),
        kind,
        state.waits().nextId(call.id().step(), call.id().key(), call.call().inputDigest()),
        reason,
        expires);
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
                call.id(), call.dispatches() + 1, host.process(), reservation(input))),
        Move.Next.SEND,
        List.of());
  }

  /**
   * Records a dispatch that the run's original may have made, so that the write is looked up or
   * held in doubt like any lost one.
   */
  Move suspectOriginal(Proceed input) {
    int number = call.dispatches() + 1;
    return Move.record(
        new CallEvent.Intent(
            call.id(), number, ProcessName.original(host.generation()), reservation(input)),
        new CallEvent.Lost(
            call.id(),
            number,
            Loss.UNATTENDED,
            false,
            "This store was restored from a copy, and the run may have made this write after the copy was taken. Reconcile the write, or release the run if it made none.",
            null));
  }

  Move backOff(CallInput.Reported input) {
    boolean billed = input.report() instanceof Report.Unknown && call.spendsTokens();
    Instant until =
        now.plus(BackOff.inOutage(call, backOffs(), retryAfter(input), billed))
            .truncatedTo(ChronoUnit.MILLIS);
    return Move.record(
        lostToOutage(input),
        open(
            Wait.Kind.TIMER,
            "%s is unavailable, and is called again at %s. %s"
                .formatted(call.tool(), until, reasonIn(input)),
            until));
  }

  Move blockOnOutage(CallInput.Reported input) {
    return Move.record(
        lostToOutage(input),
        new RunEvent.Blocked(
            new Failure(
                call.isToTool(state.setup().plan())
                    ? ErrorCode.TOOL_UNAVAILABLE
                    : ErrorCode.PROVIDER_UNAVAILABLE,
                "%s has been unavailable since %s. Resume the run when it is back, or cancel the run. %s"
                    .formatted(
                        call.tool(),
                        state.outage(call.id()).orElseThrow().since(),
                        reasonIn(input)))));
  }

  private CallEvent lostToOutage(CallInput.Reported input) {
    return input.report() instanceof Report.Unknown lost
        ? new CallEvent.Lost(
            call.id(),
            input.dispatch(),
            lost.loss(),
            true,
            lost.reason(),
            grownCharge(call.lastDispatch(), lost))
        : interrupted(input.dispatch(), false, reasonIn(input));
  }

  private static String reasonIn(CallInput.Reported input) {
    return input.report() instanceof Report.Unknown lost
        ? lost.reason()
        : requireNonNull(failureIn(input)).message();
  }

  /** Fails a call that its receiver turned away, and that may not wait. */
  Move failUnavailable(CallInput.Reported input) {
    return settle(
        input.dispatch(),
        new Report.Known(
            Outcome.refused(requireNonNull(failureIn(input))),
            List.of(),
            List.of(),
            Charge.NOTHING));
  }

  /**
   * Fails a call that has changed nothing and is not sent again. A model gets the other message.
   */
  Move giveUp(Proceed input, String told) {
    return settle(Outcome.failed(whyStopped(input), told, false));
  }

  /** Why a call whose outcome was lost is not sent again. */
  Failure whyStopped(Proceed input) {
    if (mayResend()) {
      return new Failure(
          ErrorCode.DENIED,
          "Policy no longer lets it be sent again: "
              + input.prepared().authorization().ruling().rule());
    }
    ErrorCode code =
        !call.isToTool(state.setup().plan())
            ? ErrorCode.PROVIDER_UNAVAILABLE
            : call.lastDispatch().timedOut() ? ErrorCode.TIMEOUT : ErrorCode.TOOL_FAILED;
    return new Failure(
        code,
        "%s was sent %s times without a result. %s"
            .formatted(call.tool(), call.dispatches(), lossReason()));
  }

  /** The last dispatch has no known outcome, and nobody here is waiting for one. */
  CallEvent lost(String reason) {
    return new CallEvent.Lost(call.id(), call.dispatches(), Loss.UNATTENDED, false, reason, null);
  }

  /** Records an unknown outcome, unless that adds nothing to what is known of the dispatch. */
  Move lose(int number, Report.Unknown report) {
    Dispatch dispatch = call.dispatch(number);
    Charge grown = grownCharge(dispatch, report);
    boolean news =
        dispatch.fate() == Dispatch.Fate.PENDING
            || (dispatch.fate() == Dispatch.Fate.UNKNOWN && report.loss() == Loss.ENDED);
    boolean uncounted = report.cause() == Report.Cause.INTERRUPT && !dispatch.timedOut();
    return grown != null || news
        ? Move.record(
            new CallEvent.Lost(call.id(), number, report.loss(), uncounted, report.reason(), grown))
        : Move.record();
  }

  /** What a lost dispatch counts for, if its tool named more than is recorded. */
  private static @Nullable Charge grownCharge(Dispatch dispatch, Report.Unknown report) {
    Charge known = dispatch.charged().atLeast(report.charge());
    return dispatch.fate() == Dispatch.Fate.RECONCILED
            || known.amounts().equals(dispatch.charged().amounts())
        ? null
        : known;
  }

  Move loseFailure(CallInput.Reported input) {
    return lose(
        input.dispatch(),
        new Report.Unknown(
            Report.Cause.FAULT,
            "Another dispatch has no known outcome, and this one failed: " + reasonIn(input)));
  }

  /** A write is never sent before its intent is committed, but a read may have been. */
  Move withdrawDropped() {
    return Move.record(
        interrupted(
            call.dispatches(),
            !call.isWrite(),
            "The store failed while the intent was being recorded."));
  }

  Move block(int dispatch, Report.Blocked report) {
    CallEvent cutShort = interrupted(dispatch, report.mayHaveChanged(), report.failure().message());
    return state.status().isFinished()
        ? Move.record(cutShort)
        : Move.record(cutShort, new RunEvent.Blocked(report.failure()));
  }

  /**
   * Trouble around the run cut a dispatch short. If nothing can have changed, its intent is taken
   * back.
   */
  CallEvent interrupted(int dispatch, boolean mayHaveChanged, String reason) {
    return mayHaveChanged || (call.isWrite() && anotherIsUnknown(dispatch))
        ? new CallEvent.Lost(call.id(), dispatch, Loss.ENDED, true, reason, null)
        : new CallEvent.Withdrawn(call.id(), dispatch, reason);
  }

  Move remark(String text, @Nullable Instant again) {
    return note(new CallEvent.LookedUp(call.id(), false, text, again));
  }

  Move distrustFinding(CallInput.LookedUp answer) {
    String text = "found nothing, but the dispatch may still be going on.";
    return note(new CallEvent.LookedUp(call.id(), true, text, settlesAfter(answer)));
  }

  /**
   * Records an answer of the hook that settled nothing, unless the hook has only repeated itself.
   */
  private Move note(CallEvent.LookedUp answer) {
    return !isLookUpDue() && state.lookUps().lastAnswer(call.id()).equals(Optional.of(answer))
        ? Move.record()
        : Move.record(answer);
  }

  Move acceptFinding(Reconciliation finding) {
    try {
      return Move.record(
          reconciled(finding, new Actor("the look-up hook of " + call.tool(), ""), true, false));
    } catch (WritException e) {
      return remark("found it applied. " + e.getMessage(), null);
    }
  }

  Move reconcile(CallInput.Reconcile input) {
    boolean unproven =
        isNotApplied(input.finding())
            && !input.others().complete()
            && unendedElsewhere()
                .anyMatch(one -> !input.others().since().containsKey(one.process().runtime()));
    return Move.record(reconciled(input.finding(), input.by(), false, unproven));
  }

  /** Throws if the finding's result is not one that the tool could have returned. */
  private CallEvent reconciled(Reconciliation finding, Actor by, boolean byHook, boolean unproven) {
    Outcome outcome = null;
    if (finding.outcome().equals(Reconciliation.compensated().outcome())) {
      outcome =
          Outcome.refused(
              new Failure(
                  ErrorCode.COMPENSATED,
                  "The call to " + call.tool() + " happened and was undone."));
    } else if (!isNotApplied(finding)) {
      // Today's tool, and its hook, may return fields that the pinned schema has no room for.
      Signature pinned = requireNonNull(state.setup().plan().signatures().get(call.tool()));
      Schema result =
          pinned.output().check(finding.result()).isEmpty() || !host.catalog().serves(pinned)
              ? pinned.output()
              : requireNonNull(host.catalog().signatures().get(call.tool())).output();
      outcome =
          Outcome.of(
              Payloads.output(
                  host.limits(), "The result given for " + call.tool(), finding.result(), result));
    }
    return new CallEvent.Reconciled(call.id(), outcome, call.openWait(), by, byHook, unproven);
  }

  WritException stillRunning() {
    return new WritException(
        ErrorCode.STILL_RUNNING,
        "Call "
            + call
            + " is still running, here or on another node, and may yet happen. Wait for it to end, or stop the process that is making it.");
  }

  Move deny(CallInput.Deny input) {
    String told = ("The call was refused, and was not made. " + input.message().strip()).strip();
    return decided(
        Answer.DENIED,
        Outcome.failed(
            new Failure(ErrorCode.APPROVAL_DENIED, input.by().did("The call was refused")),
            told,
            false),
        input.by());
  }

  Move decided(Answer answer, @Nullable Outcome outcome, Actor by) {
    return Move.record(
        new CallEvent.Answered(
            call.id(), answer, call.openWait(), outcome, by, call.input().digest()));
  }

  Move signal(CallInput.Signal input) {
    Schema expected =
        Schema.trusted(call.input().asObject().find("answer").orElse(JsonObject.EMPTY));
    List<Violation> violations =
        expected.check(Payloads.within(host.limits(), "The answer", input.answer()));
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
    return Move.record(new CallEvent.Answered(call.id(), answer, call.openWait(), outcome, by, ""));
  }

  Outcome expired(ErrorCode code, String what) {
    return Outcome.refused(new Failure(code, what + " by " + openWait().expires() + "."));
  }
}
