package dev.writ.core.tool;

import static java.util.Objects.requireNonNull;

import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.plan.VerificationPolicy;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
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
  public static RuleValue of(String id, String settings, Code code) {
    if (Catalog.checkName(id).equals(VerificationPolicy.BASELINE)) {
      throw new WritException(
          ErrorCode.INVALID_USE, "The name " + id + " is Writ's own. Choose another.");
    }
    return new RuleValue(
        id,
        "1",
        Category.STRUCTURAL,
        1,
        Randomness.DETERMINISTIC,
        Verification.Phase.AFTER,
        settings,
        requireNonNull(code, "code"),
        List.of());
  }

  public Signature signature() {
    Schema any = Schema.trusted(JsonObject.EMPTY);
    JsonObject traits =
        Json.object()
            .with("category", category.toString())
            .with("cost", cost)
            .with("randomness", randomness.toString())
            .with("phase", phase.toString());
    return new Signature(
        Signature.RULE + id,
        null,
        version,
        any,
        any,
        List.of(),
        false,
        Catalog.namesOf(parts),
        new Signature.About(settings, "", Set.of(), Json.object().with("rule", traits)));
  }

  @Override
  public RuleValue version(String next) {
    return new RuleValue(
        id,
        requireNonNull(next, "version"),
        category,
        cost,
        randomness,
        phase,
        settings,
        code,
        parts);
  }

  @Override
  public RuleValue category(Category next) {
    return new RuleValue(
        id,
        version,
        requireNonNull(next, "category"),
        cost,
        randomness,
        phase,
        settings,
        code,
        parts);
  }

  @Override
  public RuleValue cost(int next) {
    if (next < 0) {
      throw new WritException(
          ErrorCode.INVALID_USE, "The cost of rule " + id + " cannot be negative.");
    }
    return new RuleValue(id, version, category, next, randomness, phase, settings, code, parts);
  }

  @Override
  public RuleValue randomness(Randomness next) {
    return new RuleValue(
        id,
        version,
        category,
        cost,
        requireNonNull(next, "randomness"),
        phase,
        settings,
        code,
        parts);
  }

  @Override
  public RuleValue phase(Verification.Phase next) {
    return new RuleValue(
        id,
        version,
        category,
        cost,
        randomness,
        requireNonNull(next, "phase"),
        settings,
        code,
        parts);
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
