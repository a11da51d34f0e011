package dev.writ.core.decide;

import static java.util.Objects.requireNonNull;

import dev.writ.core.event.Actor;
import dev.writ.core.event.CallEvent;
import dev.writ.core.event.Outcome;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.run.Reconciliation;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The moves that follow what a look-up hook or a person says about a lost write. */
final class FindingMoves {
  private FindingMoves() {}

  static Move remark(CallMoves c, String text, @Nullable Instant again) {
    return note(c, new CallEvent.LookedUp(c.call.id(), false, text, again));
  }

  static Move distrustFinding(CallMoves c, CallInput.LookedUp answer) {
    String text = "found nothing, but the dispatch may still be going on.";
    return note(c, new CallEvent.LookedUp(c.call.id(), true, text, c.settlesAfter(answer)));
  }

  /**
   * Records an answer of the hook that settled nothing, unless the hook has only repeated itself.
   */
  private static Move note(CallMoves c, CallEvent.LookedUp answer) {
    return !c.isLookUpDue() && c.state.lookUps().lastAnswer(c.call.id()).equals(Optional.of(answer))
        ? Move.record()
        : Move.record(answer);
  }

  static Move acceptFinding(CallMoves c, Reconciliation finding) {
    try {
      return Move.record(
          reconciled(
              c, finding, new Actor("the look-up hook of " + c.call.tool(), ""), true, false));
    } catch (WritException e) {
      return remark(c, "found it applied. " + e.getMessage(), null);
    }
  }

  static Move reconcile(CallMoves c, CallInput.Reconcile input) {
    boolean unproven =
        CallFacts.isNotApplied(input.finding())
            && !input.others().complete()
            && c.unendedElsewhere()
                .anyMatch(one -> !input.others().since().containsKey(one.process().runtime()));
    return Move.record(reconciled(c, input.finding(), input.by(), false, unproven));
  }

  /** Throws if the finding's result is not one that the tool could have returned. */
  private static CallEvent reconciled(
      CallMoves c, Reconciliation finding, Actor by, boolean byHook, boolean unproven) {
    Outcome outcome = null;
    if (finding.outcome().equals(Reconciliation.compensated().outcome())) {
      outcome =
          Outcome.refused(
              new Failure(
                  ErrorCode.COMPENSATED,
                  "The call to " + c.call.tool() + " happened and was undone."));
    } else if (!CallFacts.isNotApplied(finding)) {
      // Today's tool, and its hook, may return fields that the pinned schema has no room for.
      Signature pinned = requireNonNull(c.state.setup().plan().signatures().get(c.call.tool()));
      Schema result =
          pinned.output().check(finding.result()).isEmpty() || !c.host.catalog().serves(pinned)
              ? pinned.output()
              : requireNonNull(c.host.catalog().signatures().get(c.call.tool())).output();
      outcome =
          Outcome.of(
              Payloads.output(
                  c.host.limits(),
                  "The result given for " + c.call.tool(),
                  finding.result(),
                  result));
    }
    return new CallEvent.Reconciled(c.call.id(), outcome, c.call.openWait(), by, byHook, unproven);
  }

  static WritException stillRunning(CallMoves c) {
    return new WritException(
        ErrorCode.STILL_RUNNING,
        "Call "
            + c.call
            + " is still running, here or on another node, and may yet happen. Wait for it to end, or stop the process that is making it.");
  }
}
