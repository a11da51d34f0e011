package dev.writ.core.host;

import dev.writ.core.event.CallEvent;
import dev.writ.core.state.Approval;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.core.state.WaitState;
import dev.writ.run.Approver;
import dev.writ.run.Effect;
import dev.writ.run.Reconciliation;
import dev.writ.run.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A copy of an open wait. */
record WaitValue(
    String id,
    Wait.Kind kind,
    String step,
    Optional<Effect> effect,
    String reason,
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
    return new WaitValue(
        wait.id(),
        wait.kind(),
        StepState.withoutAttempt(wait.step()),
        Optional.ofNullable(wait.call()).map(state.calls()::get),
        reasonOf(state, wait),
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

  /** Why a wait is open, with what a look-up hook has said since. */
  private static String reasonOf(RunState state, WaitState wait) {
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
