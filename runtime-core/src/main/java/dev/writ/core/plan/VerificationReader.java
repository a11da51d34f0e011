package dev.writ.core.plan;

import dev.writ.core.document.Field;
import dev.writ.json.Json;
import dev.writ.json.JsonArray;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Verification;
import dev.writ.verify.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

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
  private final VerificationPolicy policy;

  VerificationReader(Field section, Map<String, Signature> signatures, Set<String> arbiters) {
    this.section = section;
    section.allow(KEYS);
    signatures.values().stream()
        .filter(Signature::isRule)
        .forEach(rule -> names.add(rule.name().substring(Signature.RULE.length())));
    JsonObject normal =
        settings(arbiters).with("verifiers", Compiler.unlessEmpty(verifiers(Set.copyOf(names))));
    if (!section.get("baseline", JsonNull.NULL).value().equals(Json.from(false))) {
      names.add(VerificationPolicy.BASELINE);
    }
    List<String> everywhere =
        section.items("verify").stream().flatMap(name -> apply(name).stream()).distinct().toList();
    policy =
        new VerificationPolicy(
            normal.with("verify", everywhere.isEmpty() ? null : everywhere), signatures);
  }

  private JsonObject settings(Set<String> arbiters) {
    Optional<String> arbiter =
        section.find("arbiter").flatMap(name -> name.oneOf("arbiter", arbiters));
    if (arbiter
        .filter(name -> !name.equals("unanimous") && !name.equals("strict_first_failure"))
        .isEmpty()) {
      section
          .find("quorum")
          .ifPresent(
              quorum ->
                  quorum.report(
                      "This arbiter takes no quorum. Set 'arbiter: quorum', or remove this."));
    }
    Set<String> randomness =
        Arrays.stream(Rule.Randomness.values()).map(Object::toString).collect(Collectors.toSet());
    Set<String> consequences =
        Set.of(VerificationPolicy.HALT, VerificationPolicy.RECORD, VerificationPolicy.ESCALATE);
    List<String> required =
        section.items("requiredEvidence").stream()
            .flatMap(source -> source.text().stream())
            .toList();
    JsonObject normal =
        Json.object()
            .with("rules", Compiler.unlessEmpty(section.get("rules", JsonObject.EMPTY).value()))
            .with("arbiter", arbiter.orElse(null))
            .with(
                "quorum",
                section.find("quorum").flatMap(votes -> votes.whole(1, 1000)).orElse(null))
            .with("baseline", section.find("baseline").flatMap(Field::flag).orElse(null))
            .with(
                "maxRandomness",
                section
                    .find("maxRandomness")
                    .flatMap(most -> most.oneOf("randomness", randomness))
                    .orElse(null))
            .with(
                "maxCost",
                section
                    .find("maxCost")
                    .flatMap(most -> most.whole(0, Integer.MAX_VALUE))
                    .orElse(null))
            .with("requiredEvidence", required.isEmpty() ? null : required)
            .with(
                "onFailure",
                section
                    .find("onFailure")
                    .flatMap(choice -> choice.oneOf("choice", consequences))
                    .orElse(null))
            .with(
                "sendBack",
                section.find("sendBack").flatMap(times -> times.whole(0, 100)).orElse(null));
    Map<String, JsonValue> members = new HashMap<>(normal.members());
    members.entrySet().removeAll(VerificationPolicy.PRESETS.members().entrySet());
    return JsonObject.of(members);
  }

  private JsonObject verifiers(Set<String> rules) {
    Field verifiers = section.get("verifiers", JsonObject.EMPTY);
    Map<String, JsonValue> normal = new HashMap<>();
    Compiler.named(verifiers)
        .forEach(
            (name, members) -> {
              if (name.equals(VerificationPolicy.BASELINE) || !names.add(name)) {
                verifiers
                    .key(name)
                    .report("A rule or the baseline has this name. Give the verifier another.");
              } else if (members.value().equals(JsonArray.of(List.of()))) {
                members.expected("at least one rule, since no votes is not a pass");
              }
              normal.put(
                  name,
                  Json.from(
                      members.items().stream()
                          .flatMap(rule -> rule.oneOf("rule", rules).stream())
                          .distinct()
                          .toList()));
            });
    return JsonObject.of(normal);
  }

  private Optional<String> apply(Field name) {
    Optional<String> known = name.oneOf("rule or verifier", names);
    known.ifPresent(applied::add);
    return known;
  }

  /** The normal form of a step's {@code verify}. */
  List<String> ofStep(Field step) {
    List<String> normal = new ArrayList<>();
    for (Field field : step.items("verify")) {
      Optional<String> name = apply(field);
      name.filter(known -> !normal.contains(known)).ifPresent(normal::add);
      name.stream()
          .flatMap(known -> policy.rulesOf(known).stream())
          .filter(rule -> policy.runsIn(rule, Verification.Phase.END))
          .forEach(
              rule ->
                  field.report(
                      "The "
                          + rule
                          + " runs at the end of the run. List it under verification.verify."));
    }
    return normal;
  }

  /**
   * The signatures of the rules that are applied. One that is declared and is not would protect
   * nothing, unnoticed.
   */
  Set<String> finish() {
    Set<String> rules =
        applied.stream().flatMap(name -> policy.rulesOf(name).stream()).collect(Collectors.toSet());
    for (String key : List.of("rules", "verifiers")) {
      section
          .find(key)
          .filter(declared -> declared.value() instanceof JsonObject)
          .ifPresent(
              declared ->
                  declared.members().keySet().stream()
                      .filter(
                          name -> !applied.contains(name) && !rules.contains(Signature.RULE + name))
                      .forEach(
                          name ->
                              declared
                                  .key(name)
                                  .report(
                                      "Nothing applies '"
                                          + name
                                          + "'. List it under 'verify', here or in a step.")));
    }
    policy
        .json()
        .find("quorum")
        .filter(votes -> votes.asLong() > applied.size())
        .ifPresent(
            votes ->
                section
                    .get("quorum", votes)
                    .report(
                        "Only "
                            + applied.size()
                            + " verifiers are applied, so this quorum could never be met."));
    return rules;
  }

  JsonObject normal() {
    return policy.json();
  }
}
