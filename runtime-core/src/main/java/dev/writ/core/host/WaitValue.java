package dev.writ.core.host;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.plan.Signature;
import dev.writ.core.policy.Demand;
import dev.writ.core.state.Approval;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.WaitState;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.run.Approver;
import dev.writ.run.Effect;
import dev.writ.run.Reconciliation;
import dev.writ.run.Wait;
import dev.writ.tool.ToolDescription;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A copy of an open wait. */
record WaitValue(
    String id,
    Wait.Kind kind,
    String step,
    Optional<Effect> effect,
    String description,
    Optional<JsonValue> inputSchema,
    Optional<JsonValue> answerSchema,
    Instant since,
    String reason,
    List<String> because,
    Optional<Reconciliation> finding,
    Optional<String> counter,
    Optional<Instant> expires,
    List<Approver> approvedBy,
    List<Wait.Needed> needed)
    implements Wait {

  private record NeededValue(int people, List<String> roles, List<String> notBy)
      implements Wait.Needed {}

  static Wait of(RunState state, WaitState wait) {
    Optional<Approval> approval =
        Optional.of(wait)
            .filter(open -> open.kind().equals(Wait.Kind.APPROVAL))
            .map(open -> state.approvals().of(open.about()));
    Optional<CallState> call = Optional.ofNullable(wait.call()).map(state.calls()::get);
    Optional<Signature> tool = call.map(one -> state.setup().plan().signatures().get(one.tool()));
    Optional<ToolDescription> described =
        tool.filter(one -> !one.isModel()).map(state.setup()::describe);
    return new WaitValue(
        wait.id(),
        wait.kind(),
        StepState.withoutAttempt(wait.step()),
        call.map(one -> one),
        described.map(ToolDescription::description).orElse(""),
        described.map(ToolDescription::input),
        wait.kind().equals(Wait.Kind.SIGNAL)
            ? call.flatMap(one -> one.input().asObject().find("answer"))
            : tool.filter(unused -> wait.kind().equals(Wait.Kind.IN_DOUBT))
                .map(one -> one.output().document()),
        state.waits().since(wait),
        reasonOf(state, wait),
        approval.stream()
            .flatMap(open -> open.demands().stream())
            .map(Demand::because)
            .filter(text -> !text.isEmpty())
            .distinct()
            .toList(),
        lastLookUp(state, wait)
            .filter(CallEvent.LookedUp::notApplied)
            .map(unused -> Reconciliation.notApplied()),
        state.spending().counterOf(wait.id()),
        Optional.ofNullable(wait.expires()),
        approval.stream()
            .flatMap(open -> open.votes().stream())
            .map(vote -> Approver.of(vote.name(), vote.roles()))
            .toList(),
        approval.map(WaitValue::neededBy).orElse(List.of()));
  }

  private static List<Wait.Needed> neededBy(Approval approval) {
    return approval.restrictions().stream()
        .filter(demand -> approval.missing(demand) > 0)
        .<Wait.Needed>map(
            demand ->
                new NeededValue(
                    approval.missing(demand),
                    approval.roles(demand),
                    demand.notByStarter() ? approval.starters() : List.of()))
        .distinct()
        .toList();
  }

  private static Optional<CallEvent.LookedUp> lastLookUp(RunState state, WaitState wait) {
    return Optional.ofNullable(wait.call()).flatMap(state.lookUps()::lastAnswer);
  }

  /** Present if the wait is the back-off before a step's next attempt, which is its first call. */
  private static Optional<Failure> failedAttempt(RunState state, WaitState wait) {
    return state
        .steps()
        .find(wait.step())
        .filter(
            step ->
                !step.pause().isZero()
                    && wait.call() != null
                    && wait.about().key().equals(Intrinsics.SLEEP + "#1"))
        .flatMap(StepState::owner)
        .map(StepState::attempts)
        .flatMap(attempts -> attempts.get(attempts.size() - 2).failure());
  }

  /** Why a wait is open, with what a look-up hook has said since. */
  private static String reasonOf(RunState state, WaitState wait) {
    Optional<Failure> failed = failedAttempt(state, wait);
    if (failed.isPresent()) {
      return "The step failed, and is tried again at %s. %s"
          .formatted(wait.expires(), failed.get().message());
    }

    return wait.reason()
        + lastLookUp(state, wait)
            .map(
                last ->
                    " Its look-up hook "
                        + last.remark()
                        + (last.again() == null
                            ? ""
                            : " It is asked again at " + last.again() + "."))
            .orElse("");
  }
}
