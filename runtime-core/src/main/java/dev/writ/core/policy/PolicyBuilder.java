package dev.writ.core.policy;

import static dev.writ.core.json.JsonValues.items;
import static dev.writ.core.json.JsonValues.section;

import dev.writ.core.document.Document;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Writes the document that a policy file would hold, and has it checked in the same way. */
public final class PolicyBuilder implements Policy.Builder {
  private JsonObject document = Json.object();

  @Override
  public Policy.Builder grant(Grant grant, String... entries) {
    if (!PolicyReader.GRANTS.contains(grant)) {
      throw new WritException(
          ErrorCode.INVALID_POLICY,
          "Unknown grant '" + grant + "'. Expected one of " + PolicyReader.GRANTS + ".");
    }
    boolean on = PolicyReader.SWITCHES.contains(grant) && entries.length == 0;
    document =
        on
            ? document.with(grant.name(), true)
            : append(document, PolicyReader.keys(grant), List.of(entries));
    return this;
  }

  @Override
  public Policy.Builder deny(String rule) {
    return add("deny", rule);
  }

  @Override
  public Policy.Builder deny(String rule, String when) {
    return deny(rule, settings -> settings.when(when));
  }

  @Override
  public Policy.Builder ask(String rule) {
    return add("ask", rule);
  }

  @Override
  public Policy.Builder ask(String rule, String when) {
    return ask(rule, settings -> settings.when(when));
  }

  @Override
  public Policy.Builder ask(String rule, String when, Duration expires) {
    return ask(rule, settings -> settings.when(when).expires(expires));
  }

  @Override
  public Policy.Builder deny(String rule, Consumer<Policy.RuleBuilder> settings) {
    return add("deny", EntryBuilder.rule(rule, settings));
  }

  @Override
  public Policy.Builder ask(String rule, Consumer<Policy.RuleBuilder> settings) {
    return add("ask", EntryBuilder.rule(rule, settings));
  }

  @Override
  public Policy.Builder limit(String name, Consumer<Policy.LimitBuilder> settings) {
    return add(RuleReader.LIMITS, EntryBuilder.limit(name, settings));
  }

  @Override
  public Policy.Builder trust(String set, String... sources) {
    document = append(document, List.of(TrustSet.KEY, set), List.of(sources));
    return this;
  }

  @Override
  public Policy.Builder trustValues(String set, String... values) {
    document =
        append(document, List.of(TrustSet.KEY, set), List.of(Map.of("values", List.of(values))));
    return this;
  }

  @Override
  public Policy.Builder trustResults(String set, String tool, String path) {
    document =
        append(document, List.of(TrustSet.KEY, set), List.of(Map.of("tool", tool, "at", path)));
    return this;
  }

  @Override
  public Policy.Builder classify(String selector, String... tags) {
    document = append(document, List.of(PolicyReader.CLASSIFY, selector), List.of(tags));
    return this;
  }

  @Override
  public Policy build() {
    return PolicyValue.of(Document.of("policy", document));
  }

  private Policy.Builder add(String key, Object rule) {
    document = append(document, List.of(key), List.of(rule));
    return this;
  }

  /** Adds items to the list at a path, which need not be there yet. */
  static JsonObject append(JsonObject parent, List<String> path, List<?> more) {
    String key = path.get(0);
    if (path.size() > 1) {
      return parent.with(key, append(section(parent, key), path.subList(1, path.size()), more));
    }
    List<Object> items = new ArrayList<>(items(parent, key));
    items.addAll(more);
    return parent.with(key, items);
  }
}
