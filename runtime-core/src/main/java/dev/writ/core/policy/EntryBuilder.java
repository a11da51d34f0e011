package dev.writ.core.policy;

import static java.util.Objects.requireNonNull;

import dev.writ.core.document.Durations;
import dev.writ.core.json.JsonValues;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.policy.Policy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Writes the mapping of one rule or limit, as a policy file would have it. */
abstract class EntryBuilder<B> implements Policy.Settings<B> {
  JsonObject entry = Json.object();

  static JsonObject rule(String selector, Consumer<Policy.RuleBuilder> settings) {
    OfRule rule = new OfRule();
    settings.accept(rule.select(selector));
    return rule.entry;
  }

  static JsonObject limit(String name, Consumer<Policy.LimitBuilder> settings) {
    OfLimit limit = new OfLimit();
    settings.accept(limit.set("name", name));
    return limit.entry;
  }

  abstract B self();

  final B set(String key, Object value) {
    entry = entry.with(key, requireNonNull(value, key));
    return self();
  }

  final B select(String rule) {
    String[] parts = rule.split(":", 2);
    return set(parts[0], parts.length == 2 ? parts[1] : "");
  }

  @Override
  public B when(String condition) {
    return set("when", condition);
  }

  @Override
  public B because(String reason) {
    return set("because", reason);
  }

  @Override
  public B role(String role) {
    return set("role", role);
  }

  @Override
  public B approvers(int people) {
    return set("approvers", people);
  }

  @Override
  public B notByStarter() {
    return set("notBy", "starter");
  }

  @Override
  public B remind(Duration every) {
    return set("remind", Durations.format(every));
  }

  @Override
  public B escalate(Duration after, String role) {
    return set("escalate", Map.of("after", Durations.format(after), "to", role));
  }

  @Override
  public B expires(Duration after) {
    return set("expires", Durations.format(after));
  }

  private static final class OfRule extends EntryBuilder<Policy.RuleBuilder>
      implements Policy.RuleBuilder {
    @Override
    Policy.RuleBuilder self() {
      return this;
    }

    @Override
    public Policy.RuleBuilder unlessAfter(String tool, String... same) {
      return set(
          "unless",
          JsonValues.section(entry, "unless").with("after", tool).with("same", List.of(same)));
    }

    @Override
    public Policy.RuleBuilder where(String condition) {
      return set(
          "unless",
          JsonValues.section(entry, "unless")
              .with("where", requireNonNull(condition, "condition")));
    }
  }

  private static final class OfLimit extends EntryBuilder<Policy.LimitBuilder>
      implements Policy.LimitBuilder {
    @Override
    Policy.LimitBuilder self() {
      return this;
    }

    @Override
    public Policy.LimitBuilder on(String rule) {
      return select(rule);
    }

    @Override
    public Policy.LimitBuilder sum(String amount) {
      return set("sum", amount);
    }

    @Override
    public Policy.LimitBuilder counter(String name) {
      return set("counter", name);
    }

    @Override
    public Policy.LimitBuilder per(String... key) {
      return set("per", List.of(key));
    }

    @Override
    public Policy.LimitBuilder within(Duration window) {
      return set("within", Durations.format(window));
    }

    @Override
    public Policy.LimitBuilder max(Number most) {
      return set("max", most);
    }

    @Override
    public Policy.LimitBuilder askWhenOver() {
      return set("over", "ask");
    }

    @Override
    public Policy.LimitBuilder waitWhenOver() {
      return set("over", "wait");
    }
  }
}
