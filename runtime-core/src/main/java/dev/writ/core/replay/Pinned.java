package dev.writ.core.replay;

import dev.writ.core.event.RunSetup;
import dev.writ.core.json.JsonPaths;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.StepSpec;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.replay.Difference;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Compares what a replay starts from with what its recording started from. */
final class Pinned {
  private Pinned() {}

  static Optional<Difference> compare(RunSetup then, RunSetup now) {
    return inputs(then, now)
        .or(() -> DifferenceValue.between("", "policy", grants(then), grants(now)))
        .or(
            () ->
                DifferenceValue.between(
                    "", "budget", then.plan().budget().limits(), now.plan().budget().limits()))
        .or(() -> DifferenceValue.between("", "", limits(then), limits(now)))
        .or(() -> signatures(then, now));
  }

  private static Optional<Difference> inputs(RunSetup then, RunSetup now) {
    try {
      return DifferenceValue.between("", "inputs", then.inputs(), now.plan().bind(then.given()));
    } catch (WritException e) {
      return DifferenceValue.between("", "inputs", then.given(), e.getMessage());
    }
  }

  /**
   * What was enforced against the world or by timing, or reaches a model in its recorded wording.
   */
  private static JsonObject limits(RunSetup run) {
    Map<String, JsonValue> sections = new HashMap<>(run.plan().manifest().members());
    sections.keySet().retainAll(Set.of("determinism", "entropy", "datasets", "contract"));
    return JsonObject.of(sections);
  }

  /**
   * Rules are applied again, but a grant cannot be: that takes the files and commands themselves.
   */
  private static JsonObject grants(RunSetup run) {
    Map<String, JsonValue> inner = new HashMap<>();
    run.plan().allSpecs().stream()
        .map(StepSpec::flow)
        .filter(Objects::nonNull)
        .filter(flow -> !grants(flow).members().isEmpty())
        .forEach(flow -> inner.put(flow.name(), grants(flow)));
    return grants(run.plan()).with("flows", inner);
  }

  private static JsonObject grants(PlanValue flow) {
    return ManifestOutline.policy(flow.policy().toJson()).with("deny", null).with("ask", null);
  }

  /** With a step's contract and a rule's text, which reach a model in their recorded wording. */
  private static JsonObject compared(Signature signature, boolean withText) {
    return signature
        .contract()
        .with("contract", signature.about().contract())
        .with("settings", withText ? signature.about().description() : null);
  }

  private static Optional<Difference> signatures(RunSetup then, RunSetup now) {
    return new TreeMap<>(then.plan().signatures())
        .values().stream()
            .flatMap(
                signature -> {
                  Signature today =
                      now.plan().signatures().getOrDefault(signature.name(), signature);
                  // A Java rule's description is a digest that even white space changes.
                  Optional<JsonObject> settings = then.plan().hostSettings(signature.name());
                  boolean withText =
                      signature.isRule()
                          && (settings.isEmpty()
                              || !settings.equals(now.plan().hostSettings(signature.name())));
                  return DifferenceValue.between(
                      "",
                      JsonPaths.member("tools", signature.name()),
                      compared(signature, withText),
                      compared(today, withText))
                      .stream();
                })
            .findFirst();
  }
}
