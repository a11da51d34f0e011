package dev.writ.core.verify;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.evidence.ContractEvidence;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.json.Payloads;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.core.state.RunState;
import dev.writ.core.tool.Catalog;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunMode;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.verify.Claim;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * Verifies one entry into a step, and carries out what is decided. Like the step's code, it keeps
 * nothing between entries.
 */
public final class Checkpoint {
  private final VerifiedStep gate;
  private final RunSetup run;
  private final String stepId;
  private final StepSpec step;
  private final JsonValue input;
  private final Catalog catalog;
  private final Limits limits;
  private final VerificationPolicy policy;
  private final List<ContractValue> contracts;
  private long costLeft;
  private long sendBacksLeft;

  /** The output that was last let through, with the number of calls that had been made by then. */
  private List<Object> cleared = List.of();

  public Checkpoint(VerifiedStep gate, String stepId, Catalog catalog, Limits limits) {
    this.limits = limits;
    this.gate = gate;
    this.stepId = stepId;
    this.catalog = catalog;
    this.run = gate.read(RunState::setup);
    this.step = gate.read(state -> state.step(stepId).spec());
    this.input = gate.read(state -> state.step(stepId).input());
    this.policy = run.plan().verificationPolicy();
    this.contracts = gate.read(state -> ContractEvidence.dueFrom(state, state.step(stepId)));
    this.costLeft = policy.maxCost();
    this.sendBacksLeft = policy.sendBack();
  }

  public void before() {
    if (!policy.verifiers(step, Verification.Phase.BEFORE).isEmpty()) {
      decide(new Case(gate, stepId, Verification.Phase.BEFORE, input, JsonNull.NULL), false);
    }
  }

  private boolean isDueAfter(JsonValue output) {
    return !contracts.isEmpty()
        || !policy.verifiers(step, Verification.Phase.AFTER).isEmpty()
        || (policy.hasBaseline() && Claim.occurIn(output));
  }

  /** Returns why the step is sent back, if it is. */
  public List<String> after(JsonValue output, boolean canTryAgain) {
    if (!isDueAfter(output) || cleared.equals(List.of(output, gate.made().size()))) {
      return List.of();
    }
    Payloads.output(limits, "The step's output", output, step.output());
    List<String> reasons =
        decide(new Case(gate, stepId, Verification.Phase.AFTER, input, output), canTryAgain);
    cleared = reasons.isEmpty() ? List.of(output, gate.made().size()) : List.of();
    return reasons;
  }

  /** The last step's input is the run's outputs. */
  public void end() {
    decide(new Case(gate, stepId, Verification.Phase.END, run.inputs(), input), false);
  }

  private List<String> decide(Case about, boolean canTryAgain) {
    Election election =
        new Election(gate, about, policy, policy.verifiers(step, about.phase), catalog, costLeft);
    Vote vote = election.decide();
    costLeft = election.costLeft();
    List<Verifications.BallotValue> ballots = new ArrayList<>(election.ballots());
    if (!contracts.isEmpty() && about.phase != Verification.Phase.BEFORE) {
      Verifications.BallotValue evidence = evidence();
      ballots.add(evidence);
      vote = run.facts().shadowsGuard() ? vote : vote.and(evidence.vote());
    }
    String consequence =
        switch (vote.result()) {
          case PASS -> Verifications.ACCEPTED;
          case ESCALATE -> Verifications.ASKED;
          case FAIL ->
              canTryAgain && sendBacksLeft-- > 0
                  ? Verifications.SENT_BACK
                  : policy.onFailure() == VerificationPolicy.OnFailure.ESCALATE
                          && run.mode() != RunMode.UNSAFE
                      ? Verifications.ASKED
                      : onFailure();
        };
    List<String> reasons =
        record(
            about,
            consequence.equals(Verifications.SENT_BACK) ? election.forModel(vote) : vote,
            consequence,
            ballots);
    if (consequence.equals(Verifications.ASKED)) {
      escalate(about, reasons);
    }
    return consequence.equals(Verifications.SENT_BACK)
        ? (reasons.isEmpty() ? List.of("Verification failed.") : reasons)
        : List.of();
  }

  /**
   * What stands depends on the timing of other steps and of the host, so it is drawn once and
   * recorded.
   */
  private Verifications.BallotValue evidence() {
    return Verifications.onEvidence(
        gate.intrinsic(
            "writ.evidence",
            Json.from(contracts.stream().map(ContractValue::fingerprint).toList()),
            () -> gate.read(state -> ContractEvidence.weigh(state, contracts))));
  }

  private String onFailure() {
    boolean stops =
        policy.onFailure() != VerificationPolicy.OnFailure.RECORD
            && run.mode() != RunMode.UNSAFE
            && run.mode() != RunMode.OBSERVE;
    return stops ? Verifications.HALTED : Verifications.RECORDED;
  }

  /** A dry or observed run asks nobody, so it has no answer to record. */
  private void escalate(Case about, List<String> reasons) {
    JsonObject question =
        Json.object()
            .with("phase", about.phase.toString())
            .with("reasons", reasons)
            .with(
                about.phase == Verification.Phase.BEFORE ? "input" : "output",
                about.phase == Verification.Phase.BEFORE ? about.input : about.output);
    try {
      gate.intrinsic(Intrinsics.ESCALATE, question, () -> JsonNull.NULL);
    } catch (WritException e) {
      record(
          about,
          Vote.fail(e.failure().message()).and(Vote.of(Vote.Result.FAIL, reasons)),
          onFailure(),
          List.of());
      return;
    }
    if (run.mode().dispatches()) {
      record(about, Vote.pass(), Verifications.ACCEPTED, List.of());
    }
  }

  /** Returns the reasons as they were first recorded, unless the decision halts the step. */
  private List<String> record(
      Case about, Vote vote, String consequence, Collection<Verifications.BallotValue> ballots) {
    List<String> reasons =
        Verifications.reasons(
            gate.intrinsic(
                Intrinsics.VERIFY,
                Verifications.input(about.phase, vote, consequence, ballots),
                () ->
                    gate.mask(
                        Verifications.output(vote, ballots, policy.fingerprint(), about.used()))));
    if (consequence.equals(Verifications.HALTED)) {
      throw gate.halt(
          new Failure(
              ErrorCode.VERIFICATION_FAILED, "Verification failed. " + String.join(" ", reasons)));
    }
    return reasons;
  }
}
