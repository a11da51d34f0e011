package dev.writ.core.tool;

import static dev.writ.core.document.Errors.misuse;
import static java.util.Objects.requireNonNull;

import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.json.JsonObject;
import dev.writ.run.Verification;
import dev.writ.tool.Component;
import dev.writ.verify.Rule;
import java.util.List;
import java.util.Set;

/**
 * A verification rule.
 *
 * @param settings for a rule that is not Java, a digest of what it checks
 */
public record RuleValue(
    String id,
    String version,
    Category category,
    int cost,
    Randomness randomness,
    Verification.Phase phase,
    String settings,
    Code code,
    List<Component> parts)
    implements Rule {
  public RuleValue {
    requireNonNull(version, "version");
    requireNonNull(category, "category");
    requireNonNull(randomness, "randomness");
    requireNonNull(phase, "phase");
    requireNonNull(code, "code");
    if (cost < 0) {
      throw misuse("The cost of rule %s cannot be negative.", id);
    }
  }

  public static RuleValue of(String id, String settings, Code code) {
    if (Catalog.checkName(id).equals(VerificationPolicy.BASELINE)) {
      throw misuse("The name %s is Writ's own. Choose another.", id);
    }
    return new RuleValue(
        id,
        "1",
        Category.STRUCTURAL,
        1,
        Randomness.DETERMINISTIC,
        Verification.Phase.AFTER,
        settings,
        code,
        List.of());
  }

  public Signature signature() {
    Schema any = Schema.trusted(JsonObject.EMPTY);
    Signature.RuleTraits traits = new Signature.RuleTraits(category, cost, randomness, phase);
    Signature.About about = new Signature.About(settings, "", Set.of(), traits, null, null);
    List<String> tools = Catalog.namesOf(parts);
    return new Signature(
        Signature.RULE + id, null, version, any, any, List.of(), false, tools, about);
  }

  @Override
  public RuleValue version(String next) {
    return new RuleValue(id, next, category, cost, randomness, phase, settings, code, parts);
  }

  @Override
  public RuleValue category(Category next) {
    return new RuleValue(id, version, next, cost, randomness, phase, settings, code, parts);
  }

  @Override
  public RuleValue cost(int next) {

    return new RuleValue(id, version, category, next, randomness, phase, settings, code, parts);
  }

  @Override
  public RuleValue randomness(Randomness next) {
    return new RuleValue(id, version, category, cost, next, phase, settings, code, parts);
  }

  @Override
  public RuleValue phase(Verification.Phase next) {
    return new RuleValue(id, version, category, cost, randomness, next, settings, code, parts);
  }

  @Override
  public RuleValue tools(Component... tools) {
    return new RuleValue(
        id, version, category, cost, randomness, phase, settings, code, List.of(tools));
  }

  @Override
  public void addTo(Registry registry) {
    registry.provide(Rule.class, this);
  }

  @Override
  public String toString() {
    return "rule " + id;
  }
}
