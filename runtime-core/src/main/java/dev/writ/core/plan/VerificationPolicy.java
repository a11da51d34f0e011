package dev.writ.core.plan;

import static java.util.Objects.requireNonNull;

import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Verification;
import dev.writ.verify.Rule;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The manifest's {@code verification}.
 *
 * @param json its normal form
 * @param signatures the plan's, which hold the traits of the rules
 */
public record VerificationPolicy(JsonObject json, Map<String, Signature> signatures) {
  /** The verifier of Writ's own rules. */
  public static final String BASELINE = "baseline";

  public static final String HALT = "halt";
  public static final String RECORD = "record";
  public static final String ESCALATE = "escalate";

  /** A stored run that left a key out means these, so they can never change. */
  static final JsonObject PRESETS =
      Json.object()
          .with("arbiter", "unanimous")
          .with(BASELINE, true)
          .with("maxRandomness", "statistical")
          .with("onFailure", HALT)
          .with("sendBack", 2);

  /**
   * Rules that vote together.
   *
   * @param rules the names of their signatures; none for the baseline
   */
  public record Verifier(String name, List<String> rules) {}

  /** The policy with its defaults, and a fingerprint that covers it and its rules. */
  public JsonObject describe() {
    Map<String, JsonValue> members = new HashMap<>(PRESETS.members());
    members.putAll(json.members());
    Map<String, JsonValue> rules = new HashMap<>();
    signatures.values().stream()
        .filter(Signature::isRule)
        .forEach(rule -> rules.put(rule.name(), rule.toJson()));
    return JsonObject.of(members).with("fingerprint", Json.from(List.of(members, rules)).digest());
  }

  /** Those that a step has in a phase: the flow's, and then its own. */
  public List<Verifier> verifiers(StepSpec step, Verification.Phase phase) {
    List<String> everywhere =
        StepSpec.BUILT_IN.contains(step.uses()) ? List.of() : texts(json, "verify");
    if (step.isFinal() != (phase == Verification.Phase.END)) {
      return List.of();
    }
    return Stream.concat(everywhere.stream(), step.verify().stream())
        .distinct()
        .map(
            name ->
                new Verifier(
                    name, rulesOf(name).stream().filter(rule -> runsIn(rule, phase)).toList()))
        .filter(
            verifier ->
                verifier.name().equals(BASELINE)
                    ? phase != Verification.Phase.BEFORE
                    : !verifier.rules().isEmpty())
        .toList();
  }

  /** The names of the signatures of every rule that a step has. */
  List<String> rules(StepSpec step) {
    return json.members().isEmpty() && step.verify().isEmpty()
        ? List.of()
        : Arrays.stream(Verification.Phase.values())
            .flatMap(phase -> verifiers(step, phase).stream())
            .flatMap(verifier -> verifier.rules().stream())
            .toList();
  }

  /**
   * The names of the signatures of a verifier's rules. A rule that is named by itself is a verifier
   * of one.
   */
  List<String> rulesOf(String name) {
    JsonObject verifiers = json.find("verifiers").orElse(JsonObject.EMPTY).asObject();
    List<String> ids =
        name.equals(BASELINE)
            ? List.of()
            : verifiers.find(name).isPresent() ? texts(verifiers, name) : List.of(name);
    return ids.stream().map(id -> Signature.RULE + id).toList();
  }

  boolean runsIn(String rule, Verification.Phase phase) {
    return requireNonNull(signatures.get(rule), rule)
        .about()
        .traits()
        .get("rule")
        .asObject()
        .get("phase")
        .asText()
        .equals(phase.toString());
  }

  public String arbiter() {
    return setting("arbiter").asText();
  }

  public int quorum(int verifiers) {
    return json.find("quorum")
        .map(votes -> Math.min(verifiers, (int) votes.asLong()))
        .orElse(verifiers / 2 + 1);
  }

  public boolean hasBaseline() {
    return setting(BASELINE).asBoolean();
  }

  public boolean tolerates(Rule.Randomness randomness) {
    return randomness.compareTo(
            Rule.Randomness.valueOf(setting("maxRandomness").asText().toUpperCase(Locale.ROOT)))
        <= 0;
  }

  public long maxCost() {
    return json.find("maxCost").map(JsonValue::asLong).orElse(Long.MAX_VALUE);
  }

  public List<String> requiredEvidence() {
    return texts(json, "requiredEvidence");
  }

  public String onFailure() {
    return setting("onFailure").asText();
  }

  public long sendBack() {
    return setting("sendBack").asLong();
  }

  private JsonValue setting(String key) {
    return json.find(key).orElseGet(() -> PRESETS.get(key));
  }

  private static List<String> texts(JsonObject parent, String key) {
    return parent.find(key).map(JsonValue::asList).orElse(List.of()).stream()
        .map(JsonValue::asText)
        .toList();
  }
}
