package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Verification;
import dev.writ.verify.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The manifest's {@code verification}.
 *
 * @param groups the ids of the rules of each declared verifier
 * @param everywhere the verifiers and rules that apply to every step
 * @param signatures the plan's, which hold the traits of the rules
 * @param description the policy with its defaults and its fingerprint
 * @param fingerprint a digest of the policy and its rules
 */
public record VerificationPolicy(
    Map<String, List<String>> groups,
    List<String> everywhere,
    String arbiter,
    Optional<Integer> declaredQuorum,
    boolean hasBaseline,
    Rule.Randomness maxRandomness,
    long maxCost,
    List<String> requiredEvidence,
    OnFailure onFailure,
    int sendBack,
    Map<String, Signature> signatures,
    JsonObject description,
    String fingerprint) {
  /** The verifier of Writ's own rules. */
  public static final String BASELINE = "baseline";

  /** A stored run that left a key out means these, so they can never change. */
  static final JsonObject PRESETS =
      Json.object()
          .with("arbiter", "unanimous")
          .with(BASELINE, true)
          .with("maxRandomness", "statistical")
          .with("onFailure", "halt")
          .with("sendBack", 2);

  /** Whether a failed verification ends its step, is only recorded, or is put to a person. */
  public enum OnFailure {
    HALT,
    RECORD,
    ESCALATE
  }

  /**
   * Rules that vote together.
   *
   * @param rules the names of their signatures; none for the baseline
   */
  public record Verifier(String name, List<String> rules) {}

  static VerificationPolicy of(Stored normal, Map<String, Signature> signatures) {
    Map<String, JsonValue> members = new HashMap<>(PRESETS.members());
    members.putAll(normal.json().members());
    Map<String, JsonValue> rules = new HashMap<>();
    signatures.values().stream()
        .filter(Signature::isRule)
        .forEach(rule -> rules.put(rule.name(), rule.toJson()));
    String fingerprint = Json.from(List.of(members, rules)).digest();
    Stored all = new Stored(JsonObject.of(members));
    return new VerificationPolicy(
        all.each("verifiers", Stored::textsOf),
        all.texts("verify"),
        all.text("arbiter"),
        all.findCount("quorum"),
        all.flag(BASELINE),
        all.choice("maxRandomness", Rule.Randomness.STATISTICAL),
        all.findCount("maxCost").map(Long::valueOf).orElse(Long.MAX_VALUE),
        all.texts("requiredEvidence"),
        all.choice("onFailure", OnFailure.HALT),
        all.count("sendBack"),
        signatures,
        all.json().with("fingerprint", fingerprint),
        fingerprint);
  }

  /** Those that a step has in a phase: the flow's, and then its own. */
  public List<Verifier> verifiers(StepSpec step, Verification.Phase phase) {
    List<Verifier> verifiers = new ArrayList<>();
    if (step.isFinal() == (phase == Verification.Phase.END)) {
      for (String name : namesOf(step)) {
        List<String> rules = rulesOf(name).stream().filter(rule -> runsIn(rule, phase)).toList();
        if (name.equals(BASELINE) ? phase != Verification.Phase.BEFORE : !rules.isEmpty()) {
          verifiers.add(new Verifier(name, rules));
        }
      }
    }
    return verifiers;
  }

  private Set<String> namesOf(StepSpec step) {
    Set<String> names =
        new LinkedHashSet<>(StepSpec.BUILT_IN.contains(step.uses()) ? List.of() : everywhere);
    names.addAll(step.verify());
    return names;
  }

  /** The names of the signatures of every rule that a step has. */
  List<String> rules(StepSpec step) {
    return everywhere.isEmpty() && step.verify().isEmpty()
        ? List.of()
        : Arrays.stream(Verification.Phase.values())
            .flatMap(phase -> verifiers(step, phase).stream())
            .flatMap(verifier -> verifier.rules().stream())
            .toList();
  }

  /** The signatures' names of a verifier's rules. A rule by itself is a verifier of one. */
  List<String> rulesOf(String name) {
    List<String> ids = name.equals(BASELINE) ? List.of() : groups.getOrDefault(name, List.of(name));
    return ids.stream().map(id -> Signature.RULE + id).toList();
  }

  boolean runsIn(String rule, Verification.Phase phase) {
    Signature.About about = requireNonNull(signatures.get(rule), rule).about();
    return requireNonNull(about.rule(), rule).phase() == phase;
  }

  /** How many of that many verifiers make a quorum. */
  public int quorum(int verifiers) {
    return declaredQuorum.map(votes -> Math.min(verifiers, votes)).orElse(verifiers / 2 + 1);
  }

  public boolean tolerates(Rule.Randomness randomness) {
    return randomness.compareTo(maxRandomness) <= 0;
  }
}
