package dev.writ.core.verify;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunSetup;
import dev.writ.core.evidence.ContractEvidence;
import dev.writ.core.evidence.Verifications;
import dev.writ.core.evidence.Verifications.BallotValue;
import dev.writ.core.evidence.Verifications.Consequence;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.json.Payloads;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.core.plan.VerificationPolicy.OnFailure;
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
import dev.writ.run.Verification.Phase;
import dev.writ.run.Vote;
import dev.writ.verify.Claim;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Verifies one entry into a step, and carries out what is decided. Like the step's code, it keeps
 * nothing between entries.
 */
public final class StepVerifier {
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

  /** The output that was last let through, and how many calls had been made by then. */
  private @Nullable JsonValue accepted;

  private int callsWhenAccepted;

  public StepVerifier(VerifiedStep gate, String stepId, Catalog catalog, Limits limits) {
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
    if (!policy.verifiers(step, Phase.BEFORE).isEmpty()) {
      decide(subject(Phase.BEFORE, input, JsonNull.NULL), false);
    }
  }

  /** Returns why the step is sent back, if it is. */
  public List<String> after(JsonValue output, boolean canTryAgain) {
    boolean due =
        !contracts.isEmpty()
            || !policy.verifiers(step, Phase.AFTER).isEmpty()
            || (policy.hasBaseline() && Claim.occurIn(output));
    if (!due || (output.equals(accepted) && gate.made().size() == callsWhenAccepted)) {
      return List.of();
    }
    Payloads.output(limits, "The step's output", output, step.output());
    List<String> reasons = decide(subject(Phase.AFTER, input, output), canTryAgain);
    accepted = reasons.isEmpty() ? output : null;
    callsWhenAccepted = gate.made().size();
    return reasons;
  }

  /** The last step's input is the run's outputs. */
  public void end() {
    JsonValue inputs =
        gate.read(state -> state.steps().rootFrame().variable("inputs")).orElseThrow();
    decide(subject(Phase.END, inputs, input), false);
  }

  private SubjectValue subject(Phase phase, JsonValue given, JsonValue output) {
    return new SubjectValue(gate, stepId, phase, given, output, gate.made(), "");
  }

  private List<String> decide(SubjectValue about, boolean canTryAgain) {
    PollValue poll = new PollValue(about, step, policy, catalog, costLeft);
    Vote vote = poll.decide();
    costLeft = poll.costLeft();
    List<BallotValue> ballots = new ArrayList<>(poll.ballots());
    if (!contracts.isEmpty() && about.phase() != Phase.BEFORE) {
      BallotValue evidence = contractBallot();
      ballots.add(evidence);
      vote = run.facts().shadowsGuard() ? vote : vote.and(evidence.vote());
    }
    if (vote.result() == Vote.Result.PASS) {
      record(about, vote, Consequence.ACCEPTED, ballots);
    } else if (vote.result() == Vote.Result.FAIL && canTryAgain && sendBacksLeft-- > 0) {
      List<String> reasons = record(about, poll.forModel(vote), Consequence.SENT_BACK, ballots);
      return reasons.isEmpty() ? List.of("Verification failed.") : reasons;
    } else if (vote.result() == Vote.Result.ESCALATE || escalatesFailures()) {
      escalate(about, record(about, vote, Consequence.ASKED, ballots));
    } else {
      record(about, vote, onFailure(), ballots);
    }
    return List.of();
  }

  /** Which evidence stands depends on the timing of other steps, so it is recorded as an effect. */
  private BallotValue contractBallot() {
    return ContractEvidence.ballot(
        gate.intrinsic(
            Intrinsics.EVIDENCE,
            Json.from(contracts.stream().map(ContractValue::fingerprint).toList()),
            () -> gate.read(state -> ContractEvidence.check(state, contracts))));
  }

  private boolean escalatesFailures() {
    return policy.onFailure() == OnFailure.ESCALATE && run.mode() != RunMode.UNSAFE;
  }

  private Consequence onFailure() {
    boolean stops =
        policy.onFailure() != OnFailure.RECORD
            && run.mode() != RunMode.UNSAFE
            && run.mode() != RunMode.OBSERVE;
    return stops ? Consequence.HALTED : Consequence.RECORDED;
  }

  /** A dry or observed run asks nobody, so it has no answer to record. */
  private void escalate(SubjectValue about, List<String> reasons) {
    boolean before = about.phase() == Phase.BEFORE;
    JsonObject question =
        Json.object()
            .with("phase", about.phase().toString())
            .with("reasons", reasons)
            .with(before ? "input" : "output", before ? about.input() : about.output());
    try {
      gate.intrinsic(Intrinsics.ESCALATE, question, () -> JsonNull.NULL);
    } catch (WritException e) {
      Vote refusal = Vote.fail(e.failure().message()).and(Vote.of(Vote.Result.FAIL, reasons));
      record(about, refusal, onFailure(), List.of());
      return;
    }
    if (run.mode().dispatches()) {
      record(about, Vote.pass(), Consequence.ACCEPTED, List.of());
    }
  }

  /** Returns the reasons as they were first recorded, unless the decision halts the step. */
  private List<String> record(
      SubjectValue about, Vote vote, Consequence consequence, List<BallotValue> ballots) {
    String fingerprint = policy.fingerprint();
    JsonValue recorded =
        gate.intrinsic(
            Intrinsics.VERIFY,
            Verifications.input(about.phase(), vote, consequence, ballots),
            () -> gate.mask(Verifications.output(vote, ballots, fingerprint, about.used())));
    List<String> reasons = Verifications.reasons(recorded);
    if (consequence == Consequence.HALTED) {
      String message = "Verification failed. " + String.join(" ", reasons);
      throw gate.halt(new Failure(ErrorCode.VERIFICATION_FAILED, message));
    }
    return reasons;
  }
}
