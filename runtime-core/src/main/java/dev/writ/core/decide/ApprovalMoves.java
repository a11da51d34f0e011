package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.decide.CallInput.Proceed;
import dev.writ.core.event.Actor;
import dev.writ.core.event.Authorization;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallEvent.Answer;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Outcome;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Schema;
import dev.writ.core.json.Violation;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Demand;
import dev.writ.core.policy.Ruling;
import dev.writ.core.policy.TraceValue;
import dev.writ.core.state.Approval;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.json.JsonValue;
import dev.writ.run.Wait;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The moves of a call that needs an approval. An answer that may not be given throws. */
final class ApprovalMoves {
  private ApprovalMoves() {}

  static Move ask(CallMoves c, Proceed input) {
    Ruling ruling = c.asks(input);
    Standing standing = input.standing();
    List<CallEvent> events = new ArrayList<>();
    if (c.limitsSay(input).decision() == Ruling.Decision.ASK) {
      events.add(LimitMoves.said(c, standing));
    }
    String figures = standing.figures(use -> use.isOver() && !use.waits());
    String wait = c.nextWaitId();
    Duration expires = ruling.expires();
    events.add(
        new CallEvent.WaitOpened(
            c.call.id(),
            Wait.Kind.APPROVAL,
            wait,
            ruling.reason()
                + TraceValue.untrusted(traces(c, input))
                + (figures.isEmpty() ? "" : "\n" + figures),
            expires == null ? null : c.now.plus(expires).truncatedTo(ChronoUnit.MILLIS),
            ruling.demands()));
    if (c.call.amended()
        && !c.call.approved()
        && c.earlier().ruling().decision() == Ruling.Decision.ALLOW) {
      events.addAll(carryOver(c, wait, ruling.demands()));
    }
    return Move.record(events);
  }

  /**
   * Whoever chose a call's arguments has approved them, unless they raise a question that this
   * person was not asked. Those who approved the earlier arguments have not.
   */
  private static List<CallEvent> carryOver(CallMoves c, String wait, List<Demand> demands) {
    CallId replaced = c.call.id().replaced();
    Approval before = c.state.approvals().of(replaced);
    if (!before.demands().containsAll(demands)) {
      return List.of();
    }
    Approval approval =
        Approval.open(demands, before.starters(), c.now).escalating(before.escalated()::contains);
    List<CallEvent> events = new ArrayList<>();
    demands.stream()
        .filter(approval.escalated()::contains)
        .forEach(demand -> events.add(escalated(c, wait, demand)));
    Actor by = requireNonNull(c.state.approvals().amendment(replaced).orElseThrow().by());
    vote(c, wait, approval, by).ifPresent(events::add);
    return events;
  }

  /**
   * Those of the judgement that asks: a value can have become trusted since the request, or the
   * ceiling stricter.
   */
  private static List<TraceValue> traces(CallMoves c, Proceed input) {
    Authorization now = input.prepared().authorization();
    return (now.ruling().decision() == Ruling.Decision.ASK ? now : c.call.authorization())
        .remarks()
        .traces();
  }

  static Move approve(CallMoves c, Actor by) {
    checkMayApprove(c, by);
    return Move.record(vote(c, c.call.openWait(), approval(c), by).stream().toList());
  }

  /** Empty if the vote adds nothing, as when it is sent again. */
  private static Optional<CallEvent> vote(CallMoves c, String wait, Approval approval, Actor by) {
    int missing = approval.with(by).missing();
    if (missing == 0) {
      return Optional.of(
          new CallEvent.Answered(
              c.call.id(), Answer.APPROVED, wait, null, by, c.call.input().digest(), null, ""));
    }
    return missing < approval.missing()
        ? Optional.of(new CallEvent.Endorsed(c.call.id(), wait, by))
        : Optional.empty();
  }

  static Move amend(CallMoves c, CallInput.Amend input) {
    checkMayApprove(c, input.by());
    Signature tool = c.state.setup().plan().signatures().get(c.call.tool());
    if (tool == null || tool.isModel()) {
      throw new WritException(
          ErrorCode.INVALID_USE,
          "Only a call to a tool can be approved with other arguments. Approve or deny this one as it is.");
    }
    List<Violation> violations =
        Schema.trusted(c.state.setup().describe(tool).input())
            .check(Payloads.within(c.host.limits(), "The arguments", input.input()));
    if (!violations.isEmpty()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "The arguments do not fit "
              + tool.name()
              + ", and the approval stays open: "
              + Violation.describe(violations));
    }
    Failure why =
        new Failure(
            ErrorCode.APPROVAL_AMENDED,
            input.by().did("The call was replaced with other arguments"));
    return closed(
        c,
        Answer.AMENDED,
        Outcome.failed(why, "The call was replaced with other arguments.", false),
        input.by(),
        input.input());
  }

  static Move deny(CallMoves c, CallInput.Deny input) {
    check(c, input.by(), approval(c)::hasRole);
    String told = (Outcome.REFUSED + " " + input.message().strip()).strip();
    Failure why = new Failure(ErrorCode.APPROVAL_DENIED, input.by().did("The call was refused"));
    return closed(c, Answer.DENIED, Outcome.failed(why, told, false), input.by(), null);
  }

  private static Move closed(
      CallMoves c, Answer answer, Outcome outcome, Actor by, @Nullable JsonValue replacement) {
    return Move.record(
        new CallEvent.Answered(
            c.call.id(),
            answer,
            c.call.openWait(),
            outcome,
            by,
            c.call.input().digest(),
            replacement,
            ""));
  }

  private static void checkMayApprove(CallMoves c, Actor by) {
    check(c, by, approval(c)::admits);
  }

  private static void check(CallMoves c, Actor by, BiPredicate<Demand, Actor> counts) {
    Approval approval = approval(c);
    List<Demand> restrictions = approval.restrictions();
    if (restrictions.isEmpty()
        || restrictions.stream().anyMatch(demand -> counts.test(demand, by))) {
      return;
    }
    String why =
        restrictions.stream().anyMatch(demand -> approval.hasRole(demand, by))
            ? "started the run, and somebody else must approve"
            : "has %s, and it needs the role %s"
                .formatted(
                    by.roles().isEmpty() ? "no role" : "the roles " + by.roles(),
                    restrictions.stream()
                        .flatMap(demand -> approval.roles(demand).stream())
                        .distinct()
                        .collect(Collectors.joining(" or ")));
    throw new WritException(
        ErrorCode.NOT_AN_APPROVER,
        "Approval %s is unchanged: %s %s.".formatted(c.call.openWait(), by.name(), why));
  }

  static boolean hasExpired(CallMoves c) {
    Instant expires = c.openWait().expires();
    return expires != null && !c.now.isBefore(expires);
  }

  static List<Demand> toEscalate(CallMoves c) {
    return approval(c).toEscalate(c.now);
  }

  static Move escalate(CallMoves c) {
    return Move.record(
        toEscalate(c).stream().map(demand -> escalated(c, c.call.openWait(), demand)).toList());
  }

  private static CallEvent escalated(CallMoves c, String wait, Demand demand) {
    return new CallEvent.Escalated(
        c.call.id(), wait, demand.rule(), requireNonNull(demand.escalation()).role());
  }

  private static Approval approval(CallMoves c) {
    return c.state.approvals().of(c.call.id());
  }
}
