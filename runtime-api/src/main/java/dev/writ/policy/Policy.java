package dev.writ.policy;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * Grants, rules and limits: a manifest's {@code policy}, or the host's ceiling over every manifest.
 * Immutable.
 *
 * <p>A rule is {@code tool:GLOB}, {@code action:TAG} or {@code command-prefix:TEXT}, with an
 * optional condition over {@code input} and {@code context}. Deny beats ask and ask beats allow, in
 * any order. A condition that cannot be evaluated denies. A registered tool is allowed unless a
 * rule says otherwise, and a file or command is denied unless both the manifest and the ceiling
 * grant it.
 */
@ImplementedByWrit
public interface Policy {
  /**
   * Reads a YAML or JSON file with the keys of a manifest's {@code policy}.
   *
   * @throws WritException {@code invalid_policy}, with every problem
   */
  static Policy read(Path file) {
    return Core.get(Core.Manifests.class).readPolicy(file);
  }

  /** Like {@link #read}, from text. */
  static Policy parse(String text) {
    return Core.get(Core.Manifests.class).parsePolicy(text);
  }

  /** A builder with no grants and no rules. */
  static Builder builder() {
    return Core.get(Core.Manifests.class).policyBuilder();
  }

  /** The kinds of resource of which this policy grants anything. */
  List<Grant> grants();

  /**
   * What this policy grants of one kind, as written. A switch that is on has the entry {@code
   * true}.
   */
  List<String> granted(Grant grant);

  /** The policy as a document in normal form. */
  JsonObject toJson();

  /** Builds a policy. Not thread-safe. */
  @ImplementedByWrit
  interface Builder {
    /**
     * Grants paths (relative to the workspace), commands, hosts or secrets. A switch takes no
     * entries.
     */
    Builder grant(Grant grant, String... entries);

    /** Denies every call that the rule matches. */
    Builder deny(String rule);

    /** Denies a matching call when the expression, such as {@code input.amount > 100}, is true. */
    Builder deny(String rule, String when);

    /** Denies the matching calls that the settings select. */
    Builder deny(String rule, Consumer<RuleBuilder> settings);

    /** Asks a person before every call that the rule matches. */
    Builder ask(String rule);

    /** Asks before a matching call when the expression is true. */
    Builder ask(String rule, String when);

    /** Asks when the expression is true, and refuses the call if nobody answers in time. */
    Builder ask(String rule, String when, Duration expires);

    /** Asks before the matching calls that the settings select, and of whom they say. */
    Builder ask(String rule, Consumer<RuleBuilder> settings);

    /** Adds a limit across all runs of a tenant. Limits that have one name share what is used. */
    Builder limit(String name, Consumer<LimitBuilder> settings);

    /**
     * Adds sources to a trust set: {@code context.NAME}, {@code inputs.NAME} or {@code user}. With
     * none, it only declares the set.
     */
    Builder trust(String set, String... sources);

    /**
     * Adds values to a trust set. A {@code *} stands for part of one name, as in {@code
     * *@example.com}.
     */
    Builder trustValues(String set, String... values);

    /** Adds to a trust set what a tool's results have at a path, such as {@code output.*.email}. */
    Builder trustResults(String set, String tool, String path);

    /**
     * Adds action tags to the commands of a {@code command-prefix:TEXT} or the tools of a {@code
     * tool:GLOB}. They take the place of {@code unknown}, and of no other built-in tag.
     */
    Builder classify(String selector, String... tags);

    /**
     * The policy.
     *
     * @throws WritException {@code invalid_policy}, with every problem
     */
    Policy build();
  }

  /**
   * What a rule and a limit both have. All but the first two are about an approval, and so need a
   * rule that asks or a limit that does.
   *
   * @param <B> the builder itself
   */
  @ImplementedByWrit
  interface Settings<B> {

    /** Applies only to the calls for which this expression is true. */
    B when(String condition);

    /** Says why, to the approver or to the model whose call is denied. */
    B because(String reason);

    /** Only somebody with this role can answer. */
    B role(String role);

    /** That many different people must approve. */
    B approvers(int people);

    /** Whoever started the run cannot approve. */
    B notByStarter();

    /** Records {@code approval.reminded} this often while nobody answers. */
    B remind(Duration every);

    /** After that long, records {@code approval.escalated} and lets this role answer too. */
    B escalate(Duration after, String role);

    /** Refuses the call if it is not approved in time. */
    B expires(Duration after);
  }

  /** The settings of one rule. Not thread-safe. */
  @ImplementedByWrit
  interface RuleBuilder extends Settings<RuleBuilder> {

    /**
     * Lifts the rule once the run has made a successful call to that tool with the same arguments.
     */
    RuleBuilder unlessAfter(String tool, String... same);

    /**
     * Lifts it only if the newest such call satisfies this expression, in which {@code earlier} has
     * that call's {@code input} and {@code output}.
     */
    RuleBuilder where(String condition);
  }

  /**
   * The settings of one limit. It counts calls, for ever, and denies, unless these say otherwise.
   * Not thread-safe.
   */
  @ImplementedByWrit
  interface LimitBuilder extends Settings<LimitBuilder> {

    /**
     * The calls that count: {@code tool:GLOB}, {@code action:TAG} or {@code command-prefix:TEXT}.
     */
    LimitBuilder on(String rule);

    /** Adds up this expression, such as {@code input.euros}. */
    LimitBuilder sum(String amount);

    /** Adds up what calls spend of a budget's counter, such as {@code money}. */
    LimitBuilder counter(String name);

    /** Counts apart for each value of these expressions, such as {@code context.customer}. */
    LimitBuilder per(String... key);

    /** Counts only what was reserved in this much time before a call. */
    LimitBuilder within(Duration window);

    /** The most that may be used. */
    LimitBuilder max(Number most);

    /** Asks a person about a call that would pass the limit. */
    LimitBuilder askWhenOver();

    /** Holds a call that would pass the limit until there is room, first come first served. */
    LimitBuilder waitWhenOver();
  }
}
