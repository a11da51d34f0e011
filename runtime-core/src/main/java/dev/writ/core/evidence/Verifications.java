package dev.writ.core.evidence;

import static dev.writ.core.json.JsonValues.texts;

import dev.writ.core.event.Intrinsics;
import dev.writ.core.guard.ContractValue;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.core.state.CallState;
import dev.writ.core.state.RunState;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.verify.Claim;
import dev.writ.verify.Evidence;
import dev.writ.verify.Rule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Verification decisions as the journal has them. Each is an effect that needs no tool. Its input
 * is what must come out the same on a resume and in a replay. Its output is the wording, which an
 * upgrade may change, and which code then gets as it was recorded.
 */
public final class Verifications {
  /** The rule that holds a step to the evidence of its contracts. */
  public static final String CONTRACT = "writ.contract.evidence";

  private static final int MAX_REASON = 8000;

  /** What follows from a decision. */
  public enum Consequence {
    ACCEPTED("accepted"),
    SENT_BACK("sent_back"),
    ASKED("asked"),
    HALTED("halted"),
    /** It failed, and the run goes on. */
    RECORDED("recorded");

    private final String stored;

    Consequence(String stored) {
      this.stored = stored;
    }

    public boolean followed(Verification decision) {
      return decision.consequence().equals(stored);
    }
  }

  /** One rule's vote. */
  public record BallotValue(String rule, String version, String category, Vote vote)
      implements Verification.Ballot {
    /** Of one of Writ's own rules. */
    public static BallotValue builtIn(String rule, Rule.Category category, Vote vote) {
      return new BallotValue(rule, "1", category.toString(), vote);
    }
  }

  private record VerificationValue(
      String step, Phase phase, Vote vote, String consequence, List<Ballot> ballots, String policy)
      implements Verification {}

  private Verifications() {}

  public static Vote failIfAny(List<String> faults) {
    return faults.isEmpty() ? Vote.pass() : Vote.of(Vote.Result.FAIL, faults);
  }

  public static JsonObject input(
      Verification.Phase phase, Vote vote, Consequence consequence, List<BallotValue> ballots) {
    Map<String, String> results = new HashMap<>();
    ballots.forEach(ballot -> results.put(ballot.rule(), ballot.vote().result().toString()));
    return Json.object()
        .with("phase", phase.toString())
        .with("ballots", results)
        .with("result", vote.result().toString())
        .with("then", consequence.stored);
  }

  /**
   * The evidence is what the output cites or shows. It is kept here so that later steps and derived
   * runs know it too.
   */
  public static JsonObject output(
      Vote vote, List<BallotValue> ballots, String policy, List<Evidence> evidence) {
    return Json.object()
        .with("policy", policy)
        .with("reasons", brief(vote))
        .with("evidence", evidence.isEmpty() ? null : evidence)
        .with("ballots", ballots.stream().map(Verifications::wording).toList());
  }

  private static JsonObject wording(BallotValue ballot) {
    return Json.object()
        .with("rule", ballot.rule())
        .with("version", ballot.version())
        .with("category", ballot.category())
        .with("reasons", brief(ballot.vote()));
  }

  private static @Nullable List<String> brief(Vote vote) {
    return vote.reasons().isEmpty()
        ? null
        : vote.reasons().stream().distinct().limit(20).map(Verifications::shorten).toList();
  }

  /** Half of a surrogate pair is no valid text, and a reason may be sent to a model. */
  private static String shorten(String reason) {
    if (reason.length() <= MAX_REASON) {
      return reason;
    }
    boolean splits = Character.isHighSurrogate(reason.charAt(MAX_REASON - 1));
    return reason.substring(0, splits ? MAX_REASON - 1 : MAX_REASON) + "…";
  }

  public static List<String> reasons(JsonValue output) {
    return texts(output.asObject(), "reasons");
  }

  /** The decisions among some effects. */
  public static List<Verification> in(Collection<CallState> effects) {
    return effects.stream()
        .filter(effect -> effect.tool().equals(Intrinsics.VERIFY) && effect.output().isPresent())
        .map(Verifications::read)
        .toList();
  }

  private static Verification read(CallState effect) {
    JsonObject input = effect.input().asObject();
    JsonObject output = effect.output().orElseThrow().asObject();
    List<Verification.Ballot> ballots = new ArrayList<>();
    for (JsonValue item : output.get("ballots").asList()) {
      JsonObject ballot = item.asObject();
      String rule = ballot.get("rule").asText();
      Vote vote = vote(input.get("ballots").asObject().get(rule), ballot);
      ballots.add(
          new BallotValue(
              rule, ballot.get("version").asText(), ballot.get("category").asText(), vote));
    }
    return new VerificationValue(
        effect.step(),
        Verification.Phase.valueOf(input.get("phase").asText().toUpperCase(Locale.ROOT)),
        vote(input.get("result"), output),
        input.get("then").asText(),
        List.copyOf(ballots),
        output.get("policy").asText());
  }

  private static Vote vote(JsonValue result, JsonObject wording) {
    return Vote.of(Vote.Result.valueOf(result.asText().toUpperCase(Locale.ROOT)), reasons(wording));
  }

  /** Whether the end of a run with these outputs has anything to check. */
  public static boolean areDueAtTheEnd(RunState state, JsonObject outputs) {
    VerificationPolicy policy = state.setup().plan().verificationPolicy();
    return !policy.verifiers(StepSpec.FINAL, Verification.Phase.END).isEmpty()
        || !policy.requiredEvidence().isEmpty()
        || state.setup().plan().contract().filter(ContractValue::requiresEvidence).isPresent()
        || (policy.hasBaseline()
            && (!state.steps().currentArtifacts().isEmpty()
                || !holdersOfClaims(outputs).isEmpty()));
  }

  /** The outputs as a whole and each by itself, as far as they hold claims. */
  public static List<JsonValue> holdersOfClaims(JsonObject outputs) {
    return Stream.concat(Stream.of(outputs), outputs.members().values().stream())
        .filter(Claim::occurIn)
        .toList();
  }
}
