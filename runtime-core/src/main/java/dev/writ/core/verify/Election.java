package dev.writ.core.verify;

import static java.util.Objects.requireNonNull;

import dev.writ.core.evidence.Verifications;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.RuleValue;
import dev.writ.core.tool.Thrown;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.verify.Arbiter;
import dev.writ.verify.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Collects the votes for one decision. No rule votes twice in it. */
final class Election implements Arbiter.Poll {
  private final Case about;
  private final VerificationPolicy policy;
  private final Catalog catalog;
  private final Map<String, List<String>> verifiers = new LinkedHashMap<>();
  private final Map<String, Vote> votes = new HashMap<>();
  private final Map<String, Verifications.BallotValue> ballots = new LinkedHashMap<>();

  /** The reasons that hold an exception's text, and what a model gets in place of each. */
  private final Map<String, String> forModel = new LinkedHashMap<>();

  private final VerifiedStep gate;
  private long costLeft;

  Election(
      VerifiedStep gate,
      Case about,
      VerificationPolicy policy,
      List<VerificationPolicy.Verifier> named,
      Catalog catalog,
      long costLeft) {
    this.gate = gate;
    this.about = about;
    this.policy = policy;
    this.catalog = catalog;
    this.costLeft = costLeft;
    named.forEach(verifier -> verifiers.put(verifier.name(), verifier.rules()));
  }

  /**
   * The baseline cannot be outvoted unless the manifest lists it among the verifiers, and required
   * evidence never can.
   */
  Vote decide() {
    Vote decision = Vote.pass();
    if (policy.hasBaseline()
        && about.phase != Verification.Phase.BEFORE
        && !verifiers.containsKey(VerificationPolicy.BASELINE)) {
      decision = baseline();
    }
    if (about.phase == Verification.Phase.END && !policy.requiredEvidence().isEmpty()) {
      decision = decision.and(own("evidence.required", Rule.Category.EVIDENCE, this::uncited));
    }
    return verifiers.isEmpty() ? decision : decision.and(arbitrate());
  }

  private Vote arbitrate() {
    Vote decision =
        guarded(
            "The arbiter " + policy.arbiter(),
            () ->
                Arbiters.of(catalog)
                    .filter(arbiter -> arbiter.id().equals(policy.arbiter()))
                    .findFirst()
                    .orElseThrow()
                    .decide(this));
    boolean unfounded =
        decision.result() == Vote.Result.PASS
            && votes.values().stream().noneMatch(vote -> vote.result() == Vote.Result.PASS);
    return unfounded ? Vote.fail("No verifier passed, and no votes is not a pass.") : decision;
  }

  @Override
  public List<String> verifiers() {
    return List.copyOf(verifiers.keySet());
  }

  @Override
  public int quorum() {
    return policy.quorum(verifiers.size());
  }

  @Override
  public Vote vote(String verifier) {
    List<String> rules =
        requireNonNull(verifiers.get(verifier), () -> "There is no verifier " + verifier);
    if (!votes.containsKey(verifier)) {
      votes.put(
          verifier,
          verifier.equals(VerificationPolicy.BASELINE)
              ? baseline()
              : rules.stream().map(this::ask).reduce(Vote.pass(), Vote::and));
    }
    return requireNonNull(votes.get(verifier));
  }

  private Vote baseline() {
    return Arrays.stream(Baseline.values())
        .map(rule -> own(rule.id, rule.category, () -> rule.faults.apply(about)))
        .reduce(Vote.pass(), Vote::and);
  }

  private Stream<String> uncited() {
    return policy.requiredEvidence().stream()
        .filter(
            wanted ->
                about.cited().stream()
                    .noneMatch(
                        evidence ->
                            evidence.id().equals(wanted)
                                || evidence.source().equals(wanted)
                                || (wanted.endsWith("*")
                                    && evidence
                                        .source()
                                        .startsWith(wanted.substring(0, wanted.length() - 1)))))
        .map(wanted -> "No claim in the outputs cites " + wanted + ".");
  }

  /** One of Writ's own rules, which costs nothing. */
  private Vote own(String id, Rule.Category category, Supplier<Stream<String>> faults) {
    Vote vote =
        guarded(
            "The check",
            () -> {
              List<String> reasons = faults.get().toList();
              return reasons.isEmpty() ? Vote.pass() : Vote.of(Vote.Result.FAIL, reasons);
            });
    ballots.put(
        "writ." + id, new Verifications.BallotValue("writ." + id, "1", category.toString(), vote));
    return vote;
  }

  private Vote ask(String signature) {
    RuleValue rule = requireNonNull(catalog.rule(signature), signature);
    if (!ballots.containsKey(rule.id())) {
      ballots.put(
          rule.id(),
          new Verifications.BallotValue(
              rule.id(), rule.version(), rule.category().toString(), run(rule, signature)));
    }
    return requireNonNull(ballots.get(rule.id())).vote();
  }

  private Vote run(RuleValue rule, String signature) {
    if (rule.cost() > costLeft) {
      return Vote.escalate(
          "Rule "
              + rule.id()
              + " did not run: it would take this step past the maxCost of "
              + policy.maxCost()
              + ".");
    }
    costLeft -= rule.cost();
    Vote vote = guarded("Rule " + rule.id(), () -> rule.code().check(about.forRule(signature)));
    if (vote.result() == Vote.Result.PASS) {
      return policy.tolerates(rule.randomness())
          ? vote
          : Vote.escalate(
              "Rule "
                  + rule.id()
                  + " passed, but it is "
                  + rule.randomness()
                  + ", which the policy does not tolerate.");
    }
    return vote.reasons().isEmpty()
        ? Vote.of(vote.result(), List.of("Rule " + rule.id() + " gave no reason."))
        : vote;
  }

  /**
   * Catching the gate's unwinding here is harmless: it unwinds again when the decision is recorded.
   */
  private Vote guarded(String who, Callable<Vote> code) {
    try {
      return requireNonNull(code.call(), "no vote");
    } catch (Throwable e) {
      Thrown.rethrowHostError(e);
      String reason =
          who
              + " could not be completed: "
              + (e instanceof WritException
                  ? e.getMessage()
                  : e.getClass().getSimpleName() + ": " + e.getMessage());
      // What an expression could not read is about the output, and the model can put that right.
      if (!(e instanceof WritException known && known.code().equals(ErrorCode.EXPRESSION_FAILED))) {
        forModel.put(
            reason,
            who + " could not be completed. " + Thrown.forModel(e, "Its cause is not shown."));
        gate.log(who, e);
      }
      return Vote.fail(reason);
    }
  }

  /** The vote without the text of any exception. The ballots keep that, for the operator. */
  Vote forModel(Vote vote) {
    List<String> reasons = new ArrayList<>(vote.reasons());
    forModel.forEach(
        (text, neutral) -> reasons.replaceAll(reason -> reason.replace(text, neutral)));
    return Vote.of(vote.result(), reasons);
  }

  Collection<Verifications.BallotValue> ballots() {
    return ballots.values();
  }

  long costLeft() {
    return costLeft;
  }
}
