package dev.writ.core.verify;

import static java.util.Objects.requireNonNull;

import dev.writ.core.evidence.Verifications;
import dev.writ.core.evidence.Verifications.BallotValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.core.tool.Catalog;
import dev.writ.core.tool.RuleValue;
import dev.writ.core.tool.Thrown;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.run.Verification.Phase;
import dev.writ.run.Vote;
import dev.writ.verify.Arbiter;
import dev.writ.verify.Evidence;
import dev.writ.verify.Rule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Collects the votes for one decision. No rule votes twice in it. */
final class PollValue implements Arbiter.Poll {
  private final SubjectValue about;
  private final VerificationPolicy policy;
  private final Catalog catalog;
  private final Map<String, List<String>> verifiers = new LinkedHashMap<>();
  private final Map<String, Vote> votes = new HashMap<>();
  private final Map<String, BallotValue> ballots = new LinkedHashMap<>();

  /** The reasons that hold an exception's text, and what a model gets in place of each. */
  private final Map<String, String> forModel = new LinkedHashMap<>();

  private long costLeft;

  PollValue(
      SubjectValue about,
      StepSpec step,
      VerificationPolicy policy,
      Catalog catalog,
      long costLeft) {
    this.about = about;
    this.policy = policy;
    this.catalog = catalog;
    this.costLeft = costLeft;
    policy.verifiers(step, about.phase()).forEach(one -> verifiers.put(one.name(), one.rules()));
  }

  /**
   * The baseline cannot be outvoted unless the manifest lists it among the verifiers, and required
   * evidence never can.
   */
  Vote decide() {
    Vote decision = Vote.pass();
    if (policy.hasBaseline()
        && about.phase() != Phase.BEFORE
        && !verifiers.containsKey(VerificationPolicy.BASELINE)) {
      decision = baseline();
    }
    if (about.phase() == Phase.END && !policy.requiredEvidence().isEmpty()) {
      decision = decision.and(own("evidence.required", Rule.Category.EVIDENCE, this::uncited));
    }
    return verifiers.isEmpty() ? decision : decision.and(arbitrate());
  }

  private Vote arbitrate() {
    String id = policy.arbiter();
    Optional<Arbiter> arbiter = Arbiters.find(catalog, id);
    Vote decision = guarded("The arbiter " + id, () -> arbiter.orElseThrow().decide(this));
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
    Baseline baseline = new Baseline(about);
    return Baseline.CHECKS.stream()
        .map(check -> own(check.id(), check.category(), () -> baseline.faults(check)))
        .reduce(Vote.pass(), Vote::and);
  }

  private List<String> uncited() {
    List<Evidence> cited = about.cited();
    return policy.requiredEvidence().stream()
        .filter(wanted -> cited.stream().noneMatch(evidence -> isWanted(evidence, wanted)))
        .map(wanted -> "No claim in the outputs cites " + wanted + ".")
        .toList();
  }

  private static boolean isWanted(Evidence evidence, String wanted) {
    return evidence.id().equals(wanted)
        || evidence.source().equals(wanted)
        || (wanted.endsWith("*")
            && evidence.source().startsWith(wanted.substring(0, wanted.length() - 1)));
  }

  /** One of Writ's own rules, which costs nothing. */
  private Vote own(String id, Rule.Category category, Supplier<List<String>> faults) {
    Vote vote = guarded("The check", () -> Verifications.failIfAny(faults.get()));
    ballots.put("writ." + id, BallotValue.builtIn("writ." + id, category, vote));
    return vote;
  }

  private Vote ask(String signature) {
    RuleValue rule = requireNonNull(catalog.rule(signature), signature);
    if (!ballots.containsKey(rule.id())) {
      Vote vote = run(rule, signature);
      ballots.put(
          rule.id(), new BallotValue(rule.id(), rule.version(), rule.category().toString(), vote));
    }
    return requireNonNull(ballots.get(rule.id())).vote();
  }

  private Vote run(RuleValue rule, String signature) {
    String name = "Rule " + rule.id();
    if (rule.cost() > costLeft) {
      return Vote.escalate(
          "%s did not run: it would take this step past the maxCost of %s."
              .formatted(name, policy.maxCost()));
    }
    costLeft -= rule.cost();
    Vote vote = guarded(name, () -> rule.code().check(about.seenBy(signature)));
    if (vote.result() != Vote.Result.PASS && vote.reasons().isEmpty()) {
      return Vote.of(vote.result(), List.of(name + " gave no reason."));
    } else if (vote.result() == Vote.Result.PASS && !policy.tolerates(rule.randomness())) {
      return Vote.escalate(
          "%s passed, but it is %s, which the policy does not tolerate."
              .formatted(name, rule.randomness()));
    }
    return vote;
  }

  /**
   * Catching the gate's unwinding here is harmless: it unwinds again when the decision is recorded.
   */
  private Vote guarded(String who, Callable<Vote> code) {
    try {
      return requireNonNull(code.call(), "no vote");
    } catch (Throwable e) {
      Thrown.rethrowHostError(e);
      String type = e instanceof WritException ? "" : e.getClass().getSimpleName() + ": ";
      String reason = who + " could not be completed: " + type + e.getMessage();
      // An expression fails because of the output, which the model can mend, so it may read why.
      if (!(e instanceof WritException known && known.code().equals(ErrorCode.EXPRESSION_FAILED))) {
        String neutral = Thrown.forModel(e, "Its cause is not shown.");
        forModel.put(reason, who + " could not be completed. " + neutral);
        about.gate().log(who, e);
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

  Collection<BallotValue> ballots() {
    return ballots.values();
  }

  long costLeft() {
    return costLeft;
  }
}
