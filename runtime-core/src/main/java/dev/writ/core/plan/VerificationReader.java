package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.core.document.Names;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonObject;
import dev.writ.run.Verification;
import dev.writ.verify.Rule;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Checks the manifest's {@code verification} and each step's {@code verify}. The rules that it
 * declares are read before this.
 */
final class VerificationReader {
  static final List<String> KEYS =
      List.of(
          "rules",
          "verifiers",
          "verify",
          "arbiter",
          "quorum",
          "baseline",
          "maxRandomness",
          "maxCost",
          "requiredEvidence",
          "onFailure",
          "sendBack");

  private final Field section;
  private final Set<String> names = new HashSet<>();
  private final Set<String> applied = new HashSet<>();
  private final NormalForm normal;
  private final VerificationPolicy policy;

  VerificationReader(Field section, Map<String, Signature> signatures, Set<String> arbiters) {
    this.section = section;
    section.allow(KEYS);
    normal = new NormalForm(section);
    signatures.values().stream()
        .filter(Signature::isRule)
        .forEach(rule -> names.add(rule.name().substring(Signature.RULE.length())));
    settings(arbiters);
    normal.unlessEmpty("verifiers", verifiers(Set.copyOf(names)));
    if (!section.at("baseline").value().equals(Json.from(false))) {
      names.add(VerificationPolicy.BASELINE);
    }
    normal.unlessEmpty("verify", section.items("verify", this::apply).stream().distinct().toList());
    policy = VerificationPolicy.of(new Stored(normal.toJson()), signatures);
  }

  private void settings(Set<String> arbiters) {
    Optional<String> arbiter = section.find("arbiter", name -> name.oneOf("arbiter", arbiters));
    if (Set.of("unanimous", "strict_first_failure").contains(arbiter.orElse("unanimous"))) {
      section.reportOn(
          "quorum", "This arbiter takes no quorum. Set 'arbiter: quorum', or remove this.");
    }
    Set<Rule.Randomness> randomness = EnumSet.allOf(Rule.Randomness.class);
    normal
        .unlessEmpty("requiredEvidence", section.items("requiredEvidence", Field::text))
        .unlessEmpty("rules", section.section("rules").value())
        .put("arbiter", arbiter)
        .optional("quorum", votes -> votes.whole(1, 1000))
        .optional("baseline", Field::flag)
        .optional("maxRandomness", most -> most.choice("randomness", randomness).map(Names::word))
        .optional("maxCost", most -> most.whole(0, Integer.MAX_VALUE))
        .choice("onFailure", VerificationPolicy.OnFailure.HALT);
    normal.optional("sendBack", times -> times.whole(0, 100)).without(VerificationPolicy.PRESETS);
  }

  private Map<String, List<String>> verifiers(Set<String> rules) {
    Field declared = section.section("verifiers");
    Map<String, List<String>> verifiers = new HashMap<>();
    for (String name : Compiler.named(declared).keySet()) {
      Field key = declared.key(name);
      if (name.equals(VerificationPolicy.BASELINE) || !names.add(name)) {
        key.report("A rule or the baseline has this name. Give the verifier another.");
      } else if (declared.at(name).value().equals(JsonArray.of(List.of()))) {
        declared.at(name).expected("at least one rule, since no votes is not a pass");
      }
      List<String> members = declared.items(name, rule -> rule.oneOf("rule", rules));
      verifiers.put(name, members.stream().distinct().toList());
    }
    return verifiers;
  }

  private Optional<String> apply(Field name) {
    Optional<String> known = name.oneOf("rule or verifier", names);
    known.ifPresent(applied::add);
    return known;
  }

  /** The normal form of a step's {@code verify}. */
  List<String> ofStep(Field step) {
    return step.items("verify", this::applyToStep).stream().distinct().toList();
  }

  private Optional<String> applyToStep(Field name) {
    Optional<String> known = apply(name);
    for (String rule : known.map(policy::rulesOf).orElse(List.of())) {
      if (policy.runsIn(rule, Verification.Phase.END)) {
        name.report(
            "The " + rule + " runs at the end of the run. List it under verification.verify.");
      }
    }
    return known;
  }

  /**
   * The signatures of the rules that are applied. A rule that is declared and never applied is an
   * error, because it would protect nothing and nobody would notice.
   */
  Set<String> finish() {
    Set<String> rules = new HashSet<>();
    applied.forEach(name -> rules.addAll(policy.rulesOf(name)));
    for (Field declared : List.of(section.at("rules"), section.at("verifiers"))) {
      if (declared.value() instanceof JsonObject entries) {
        for (String name : entries.members().keySet()) {
          if (!applied.contains(name) && !rules.contains(Signature.RULE + name)) {
            Field key = declared.key(name);
            key.report(
                "Nothing applies '" + name + "'. List it under 'verify', here or in a step.");
          }
        }
      }
    }
    if (policy.declaredQuorum().orElse(0) > applied.size()) {
      section.reportOn(
          "quorum",
          "Only " + applied.size() + " verifiers are applied, so this quorum could never be met.");
    }
    return rules;
  }

  JsonObject normal() {
    return normal.toJson();
  }
}
