package dev.writ.core.policy;

import dev.writ.core.document.Document;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy in normal form. Immutable. */
public final class PolicyValue implements Policy {
  private final JsonObject json;
  private final List<Rule> rules = new ArrayList<>();

  private PolicyValue(JsonObject json) {
    this.json = json;
    for (Ruling.Decision decision : PolicyReader.DECISIONS) {
      for (JsonValue rule :
          json.find(decision.toString()).map(JsonValue::asList).orElse(List.of())) {
        rules.add(new Rule(decision, rule.asObject()));
      }
    }
  }

  /** The inverse of {@link #toJson}. What was stored is not checked again. */
  public static PolicyValue fromJson(JsonObject stored) {
    return new PolicyValue(stored);
  }

  /**
   * Checks a document that holds a policy alone. Its rules may name tools that are not registered,
   * since one ceiling serves many hosts.
   *
   * @throws WritException {@code invalid_policy} or {@code limit_exceeded}, with every problem
   */
  public static PolicyValue of(Document document) {
    PolicyReader reader = new PolicyReader(Limits.defaults().nesting(), (field, tool) -> {});
    return fromJson(document.check(ErrorCode.INVALID_POLICY, reader::read));
  }

  /** The strictest thing that any rule says about a call. A condition that fails denies. */
  public Ruling judge(String tool, List<String> actions, JsonValue input) {
    return covering(tool, actions)
        .map(rule -> rule.judge(input))
        .reduce(Ruling.ALLOWED, Ruling::and);
  }

  /** The rules that can apply to a tool, described for people. */
  public List<String> describe(String tool, List<String> actions) {
    return covering(tool, actions).map(Rule::describe).toList();
  }

  private Stream<Rule> covering(String tool, List<String> actions) {
    return rules.stream().filter(rule -> rule.covers(tool, actions));
  }

  @Override
  public List<String> granted(Grant grant) {
    if (!PolicyReader.GRANTS.contains(grant)) {
      return List.of();
    }
    Optional<JsonValue> entries = Optional.of(json);
    for (String key : PolicyReader.keys(grant)) {
      entries = entries.flatMap(parent -> parent.asObject().find(key));
    }
    if (PolicyReader.SWITCHES.contains(grant)) {
      return entries.map(JsonValue::toString).stream().toList();
    }
    return entries.map(JsonValue::asList).orElse(List.of()).stream()
        .map(JsonValue::asText)
        .toList();
  }

  @Override
  public JsonObject toJson() {
    return json;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PolicyValue that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
