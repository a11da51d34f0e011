package dev.writ.core.policy;

import static dev.writ.core.json.JsonValues.items;
import static dev.writ.core.json.JsonValues.section;
import static dev.writ.core.json.JsonValues.texts;

import dev.writ.core.document.Document;
import dev.writ.core.expr.Analysis;
import dev.writ.core.journal.Behaviour;
import dev.writ.core.policy.Selector.Kind;
import dev.writ.core.shell.Classification;
import dev.writ.core.shell.Extension;
import dev.writ.core.shell.Match;
import dev.writ.core.shell.Tags;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.policy.Grant;
import dev.writ.policy.Policy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A policy in normal form. Immutable. */
public final class PolicyValue implements Policy {
  private final JsonObject json;
  private final List<String> toolsRead;
  private final List<Rule> rules = new ArrayList<>();
  private final List<Limit> limits;
  private final Map<String, TrustSet> trust = new HashMap<>();
  private final Extension table;

  private PolicyValue(JsonObject json) {
    this.json = json;
    section(json, TrustSet.KEY)
        .members()
        .forEach((name, sources) -> trust.put(name, TrustSet.fromJson(sources)));
    limits =
        items(json, RuleReader.LIMITS).stream().map(limit -> new Limit(limit.asObject())).toList();
    table = new Extension(section(json, PolicyReader.CLASSIFY));
    for (Ruling.Decision decision : PolicyReader.DECISIONS) {
      for (JsonValue rule : items(json, decision.toString())) {
        rules.add(Rule.fromJson(decision, rule.asObject()));
      }
    }
    toolsRead =
        Stream.concat(
                rules.stream()
                    .flatMap(rule -> Stream.ofNullable(rule.unless()))
                    .flatMap(Unless::toolsRead),
                trust.values().stream()
                    .flatMap(set -> set.results().stream())
                    .map(TrustSet.Results::tool))
            .toList();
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
    PolicyReader reader = new PolicyReader(Limits.defaults().nesting(), new Declared() {});
    return fromJson(document.check(ErrorCode.INVALID_POLICY, reader::read));
  }

  /** The strictest thing that any rule says about a call. A condition that fails denies. */
  public Ruling judge(String tool, List<String> actions, JsonValue input) {
    return judge(List.of(this), tool, actions, input, RunFacts.none(Behaviour.CURRENT)::under);
  }

  /**
   * The strictest thing that any of the policies says. Each sees the tags that all their tables
   * add, but only its own table explains an {@code unknown} command, so none can weaken another.
   */
  public static Ruling judge(
      List<PolicyValue> policies,
      String tool,
      List<String> actions,
      JsonValue input,
      Function<PolicyValue, RuleScope> scopes) {
    Ruling ruling = Ruling.ALLOWED;
    Classification builtIn = null;
    for (PolicyValue policy : policies) {
      Classification call = null;
      RuleScope scope = scopes.apply(policy);
      for (Rule rule : policy.rules) {
        if (rule.selector().selects(tool, actions)) {
          ruling = ruling.and(rule.judge(input, scope));
        } else if (needsTable(rule.selector(), policies)) {
          builtIn =
              builtIn == null
                  ? Classification.of(tool, actions, input, scope.run().behaviour())
                  : builtIn;
          call = call == null ? policy.view(builtIn, policies) : call;
          ruling = ruling.and(rule.judge(input, scope, call));
        }
      }
    }
    return ruling;
  }

  /** Whether a call is, or may be, one that a limit or a pause is about. */
  public static boolean maySelect(
      Selector selector,
      List<PolicyValue> policies,
      String tool,
      List<String> actions,
      JsonValue input) {
    if (selector.selects(tool, actions) || !needsTable(selector, policies)) {
      return selector.selects(tool, actions);
    }
    // No table explains an unknown command here, since a manifest's must not hide one from the
    // host.
    Classification call = Classification.of(tool, actions, input, Behaviour.CURRENT);
    for (PolicyValue policy : policies) {
      call = call.with(policy.table, false);
    }
    return selector.match(call) != Match.NO;
  }

  public boolean hasRules() {
    return !rules.isEmpty() || !limits.isEmpty();
  }

  public List<Limit> limits() {
    return limits;
  }

  public Optional<TrustSet> trustSet(String name) {
    return Optional.ofNullable(trust.get(name));
  }

  /** Whether one of its trust sets has what the user wrote. */
  public boolean trustsTheUser() {
    return trust.values().stream().anyMatch(TrustSet::user);
  }

  /** The tools whose earlier calls its rules and trust sets depend on. */
  public List<String> toolsRead() {
    return toolsRead;
  }

  /**
   * A rule that judges every call to some tool.
   *
   * @param always whether it applies to each of them
   * @param traced the arguments of which an untrusted one is enough for it to apply
   */
  public record Cover(Ruling ruling, boolean always, List<Analysis.Traced> traced) {}

  /** The rules that name a tool or one of its own tags. */
  public List<Cover> covering(String tool, List<String> actions) {
    return rules.stream()
        .filter(rule -> rule.selector().selects(tool, actions))
        .map(
            rule ->
                new Cover(
                    rule.ruling(),
                    rule.when() == null && rule.unless() == null,
                    rule.when() == null || rule.unless() != null
                        ? List.of()
                        : rule.when().analysis().trueIfUntrusted()))
        .toList();
  }

  /** A call as the built-in table and those of the policies, all equally trusted, see it. */
  public static Classification classify(
      List<PolicyValue> policies,
      String tool,
      List<String> actions,
      JsonValue input,
      Behaviour behaviour) {
    Classification call = Classification.of(tool, actions, input, behaviour);
    for (PolicyValue policy : policies) {
      call = call.with(policy.table, true);
    }
    return call;
  }

  private Classification view(Classification builtIn, List<PolicyValue> policies) {
    Classification call = builtIn.with(table, true);
    for (PolicyValue other : policies) {
      call = other.equals(this) ? call : call.with(other.table, false);
    }
    return call;
  }

  private static boolean needsTable(Selector selector, List<PolicyValue> policies) {
    return selector.kind() == Kind.PREFIX
        || (selector.kind() == Kind.ACTION
            && (Tags.ALL.contains(selector.name())
                || policies.stream().anyMatch(policy -> policy.table.gives(selector.name()))));
  }

  /**
   * The rules that can apply to a tool, for people. Those about commands are among them if its
   * input schema names a {@code command}.
   */
  public List<String> describe(String tool, List<String> actions, JsonValue inputSchema) {
    return rulings(tool, actions, inputSchema).stream().map(Ruling::describe).toList();
  }

  /** What each of the rules that {@link #describe} lists says if it applies. */
  public List<Ruling> rulings(String tool, List<String> actions, JsonValue inputSchema) {
    boolean hasCommand =
        inputSchema instanceof JsonObject schema
            && schema.members().get("properties") instanceof JsonObject properties
            && properties.find("command").isPresent();
    List<Ruling> rulings = new ArrayList<>();
    boolean aboutCommands = false;
    for (Rule rule : rules) {
      Selector selector = rule.selector();
      if (selector.selects(tool, actions)) {
        rulings.add(rule.ruling());
      } else if (needsTable(selector, List.of(this))) {
        boolean command =
            (hasCommand || Classification.isShell(tool))
                && (selector.kind() == Kind.PREFIX
                    || Tags.ALL.contains(selector.name())
                    || table.givesCommands(selector.name()));
        aboutCommands |= command;
        if (command
            || selector.match(
                    classify(List.of(this), tool, actions, JsonObject.EMPTY, Behaviour.CURRENT))
                != Match.NO) {
          rulings.add(rule.ruling());
        }
      }
    }
    if (aboutCommands) {
      rulings.add(Ruling.ask("before a command that cannot be read", null));
    }
    return rulings;
  }

  @Override
  public List<Grant> grants() {
    return PolicyReader.GRANTS.stream().filter(grant -> !granted(grant).isEmpty()).toList();
  }

  @Override
  public List<String> granted(Grant grant) {
    if (!PolicyReader.GRANTS.contains(grant)) {
      return List.of();
    }
    List<String> keys = PolicyReader.keys(grant);
    JsonObject group = keys.size() > 1 ? section(json, keys.get(0)) : json;
    String last = keys.get(keys.size() - 1);
    return PolicyReader.SWITCHES.contains(grant)
        ? group.find(last).map(JsonValue::toString).stream().toList()
        : texts(group, last);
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

  /** Whether a rule denies every call to the tool. */
  public boolean alwaysDenies(String tool, List<String> actions) {
    return rules.stream().anyMatch(rule -> rule.alwaysDenies(tool, actions));
  }
}
