package dev.writ.core.verify;

import dev.writ.core.guard.ContractValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.core.state.Decisions;
import dev.writ.core.state.Payloads;
import dev.writ.core.state.Receipts;
import dev.writ.core.state.RunSetup;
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
  private final Station station;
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

  public Checkpoint(Station station, String stepId, Catalog catalog, Limits limits) {
    this.limits = limits;
    this.station = station;
    this.stepId = stepId;
    this.catalog = catalog;
    this.run = station.read(RunState::setup);
    this.step = station.read(state -> state.step(stepId).spec());
    this.input = station.read(state -> state.step(stepId).input());
    this.policy = run.plan().verificationPolicy();
    this.contracts = station.read(state -> Receipts.dueFrom(state, state.step(stepId)));
    this.costLeft = policy.maxCost();
    this.sendBacksLeft = policy.sendBack();
  }

  public void before() {
    if (!policy.verifiers(step, Verification.Phase.BEFORE).isEmpty()) {
      decide(new Case(station, stepId, Verification.Phase.BEFORE, input, JsonNull.NULL), false);
    }
  }

  private boolean isDueAfter(JsonValue output) {
    return !contracts.isEmpty()
        || !policy.verifiers(step, Verification.Phase.AFTER).isEmpty()
        || (policy.hasBaseline() && Claim.occurIn(output));
  }

  /** Returns why the step is sent back, if it is. */
  public List<String> after(JsonValue output, boolean canTryAgain) {
    if (!isDueAfter(output) || cleared.equals(List.of(output, station.made().size()))) {
      return List.of();
    }
    Payloads.output(limits, "The step's output", output, step.output());
    List<String> reasons =
        decide(new Case(station, stepId, Verification.Phase.AFTER, input, output), canTryAgain);
    cleared = reasons.isEmpty() ? List.of(output, station.made().size()) : List.of();
    return reasons;
  }

  /** The last step's input is the run's outputs. */
  public void end() {
    decide(new Case(station, stepId, Verification.Phase.END, run.inputs(), input), false);
  }

  private List<String> decide(Case about, boolean canTryAgain) {
    Election election =
        new Election(
            station, about, policy, policy.verifiers(step, about.phase), catalog, costLeft);
    Vote vote = election.decide();
    costLeft = election.costLeft();
    List<Decisions.BallotValue> ballots = new ArrayList<>(election.ballots());
    if (!contracts.isEmpty() && about.phase != Verification.Phase.BEFORE) {
      Decisions.BallotValue evidence = evidence();
      ballots.add(evidence);
      vote = run.fixed().shadowsGuard() ? vote : vote.and(evidence.vote());
    }
    String consequence =
        switch (vote.result()) {
          case PASS -> Decisions.ACCEPTED;
          case ESCALATE -> Decisions.ASKED;
          case FAIL ->
              canTryAgain && sendBacksLeft-- > 0
                  ? Decisions.SENT_BACK
                  : policy.onFailure().equals(VerificationPolicy.ESCALATE)
                          && run.mode() != RunMode.UNSAFE
                      ? Decisions.ASKED
                      : onFailure();
        };
    List<String> reasons =
        record(
            about,
            consequence.equals(Decisions.SENT_BACK) ? election.forModel(vote) : vote,
            consequence,
            ballots);
    if (consequence.equals(Decisions.ASKED)) {
      escalate(about, reasons);
    }
    return consequence.equals(Decisions.SENT_BACK)
        ? (reasons.isEmpty() ? List.of("Verification failed.") : reasons)
        : List.of();
  }

  /**
   * What stands depends on the timing of other steps and of the host, so it is drawn once and
   * recorded.
   */
  private Decisions.BallotValue evidence() {
    return Decisions.onEvidence(
        station.intrinsic(
            "writ.evidence",
            Json.from(contracts.stream().map(ContractValue::fingerprint).toList()),
            () -> station.read(state -> Receipts.weigh(state, contracts))));
  }

  private String onFailure() {
    boolean stops =
        !policy.onFailure().equals(VerificationPolicy.RECORD)
            && run.mode() != RunMode.UNSAFE
            && run.mode() != RunMode.OBSERVE;
    return stops ? Decisions.HALTED : Decisions.RECORDED;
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
      station.intrinsic(Decisions.ESCALATE, question, () -> JsonNull.NULL);
    } catch (WritException e) {
      record(
          about,
          Vote.fail(e.failure().message()).and(Vote.of(Vote.Result.FAIL, reasons)),
          onFailure(),
          List.of());
      return;
    }
    if (run.mode().dispatches()) {
      record(about, Vote.pass(), Decisions.ACCEPTED, List.of());
    }
  }

  /** Returns the reasons as they were first recorded, unless the decision halts the step. */
  private List<String> record(
      Case about, Vote vote, String consequence, Collection<Decisions.BallotValue> ballots) {
    List<String> reasons =
        Decisions.reasons(
            station.intrinsic(
                Decisions.DECIDE,
                Decisions.input(about.phase, vote, consequence, ballots),
                () ->
                    station.mask(
                        Decisions.output(
                            vote,
                            ballots,
                            run.plan().verification().get("fingerprint").asText(),
                            about.used()))));
    if (consequence.equals(Decisions.HALTED)) {
      throw station.halt(
          new Failure(
              ErrorCode.VERIFICATION_FAILED, "Verification failed. " + String.join(" ", reasons)));
    }
    return reasons;
  }
}
