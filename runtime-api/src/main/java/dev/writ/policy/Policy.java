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
 *
 * <p>A manifest is refused, with the line and a suggestion, if a rule or a limit:
 *
 * <ul>
 *   <li>names a tool, a counter, a trust set or a value of the context that does not exist;
 *   <li>names an action that no tool has, and that is close to one that a tool has;
 *   <li>reads a field that its tool's schema does not have. With a wildcard or an action of your
 *       own, one of the tools must have it. A schema that allows further members can have any
 *       field;
 *   <li>compares values whose types differ, or a field with a text that its {@code enum} does not
 *       list.
 * </ul>
 *
 * <p>A ceiling is held to the same when the runtime is built, for the tools that it names exactly
 * and that are registered in Java.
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
     *
     * <p>Each item of a list joins the set, and a number and its text are one value. A ceiling's
     * {@code context} and {@code inputs} are those that the host gave, without a manifest's
     * defaults. A sub-flow's policy cannot trust its {@code inputs}, since its caller chooses
     * those. A derived run has seen the results of the steps that it reuses. A compensation has
     * seen its source's results, but has no {@code inputs} and no {@code user}.
     *
     * <p>{@code user} has each token of the inputs that the manifest puts into an agent's prompt,
     * and of the user's earlier messages. A token is what stands between spaces, with or without
     * the punctuation around it. A summary, a tool's result and the prompt that one agent gives
     * another are not the user's. For a ceiling, only the inputs named {@code prompt} and {@code
     * messages} count. An observed run has what the host reports, and a transcript has its user's
     * messages, which are then stored with the run.
     */
    Builder trust(String set, String... sources);

    /**
     * Adds values to a trust set. A {@code *} stands for part of one name, as in {@code
     * *@example.com}.
     *
     * <p>It matches letters, digits and {@code . _ + -}, so it never spans a separator. As the last
     * segment of a URL it stands for the rest of that URL, without {@code ..} in it.
     */
    Builder trustValues(String set, String... values);

    /**
     * Adds to a trust set what a tool's results have at a path, such as {@code output.*.email}.
     *
     * <p>A result does not vouch for what was in the call's own arguments, whatever the tool did to
     * the case, the accents or the punctuation. That covers several arguments joined, a word of
     * one, and any part of five characters or more.
     */
    Builder trustResults(String set, String tool, String path);

    /**
     * Adds action tags to the commands of a {@code command-prefix:TEXT} or the tools of a {@code
     * tool:GLOB}. They take the place of {@code unknown}, and of no other built-in tag.
     *
     * <p>A build with several goals stays {@code unknown} all the same. The tag {@code test} makes
     * a command or a tool count as a test run.
     *
     * <p>A prefix, here or in a rule, is compared with each simple command and each wrapper around
     * it, in Unicode's normal form C. The program's folder, case and {@code .exe} do not matter,
     * and {@code mvnw}, {@code gradlew} and {@code pip3} are {@code mvn}, {@code gradle} and {@code
     * pip}. An option, and a goal of Maven, Gradle or Make, may stand anywhere. A prefix with
     * pasted quotes, typographic characters or closing punctuation is refused, since it would never
     * match.
     *
     * <p>A command cannot be read if it has more than 1,048,576 characters (nested scripts count
     * again), 2,000 commands, 10,000 written paths, 10,000 arguments of one command or 32 levels of
     * nesting. It is then {@code unknown}, and a rule that matches its readable part still denies.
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

    /**
     * Whoever started the run cannot approve.
     *
     * <p>Nor can whoever derived it, or started its source. Names that differ only in case or
     * surrounding space are one person.
     */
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
     *
     * <p>The earlier call may be in any step or sub-flow. A derived run has seen the calls of the
     * steps that it reuses, and a compensation those of its source. The rule is applied again when
     * an approved call is sent.
     *
     * <p>A run sees no calls of its parent or children. So with a {@code where}, the call must come
     * after the run last started or awaited a child. A relative that is running at the same time
     * can still see a newer result.
     */
    RuleBuilder unlessAfter(String tool, String... same);

    /**
     * Lifts it only if the newest such call satisfies this expression, in which {@code earlier} has
     * that call's {@code input} and {@code output}.
     *
     * <p>If it cannot be evaluated, the rule stays in force. In an observed run or a transcript, a
     * result that is JSON text is read as its value.
     */
    RuleBuilder where(String condition);
  }

  /**
   * The settings of one limit. It counts calls, for ever, and denies, unless these say otherwise.
   * Not thread-safe.
   *
   * <p>A limit that denies or asks is checked before a person is asked, and again before the call
   * is sent. A call that several limits of one name cover is counted once, at the largest of their
   * amounts. A command that cannot be read counts. A call that gets the result of an earlier write,
   * in a retry or by its business key, does not.
   *
   * <p>A dry run adds its own calls to what is used, and goes on where a live run would ask or
   * wait. An observed call counts from when it is allowed, and is given back if its failure is
   * reported. One that is not allowed counts if its result is reported. What the host says that it
   * spent counts for the limits that have only a counter. A transcript counts only against itself,
   * with no window. In a replay, a new limit, key or window that covers a recorded call is a
   * difference.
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

    /**
     * Counts apart for each value of these expressions, such as {@code context.customer}.
     *
     * <p>A key must be text, a number or a boolean, and a number and its text are one key.
     */
    LimitBuilder per(String... key);

    /** Counts only what was reserved in this much time before a call. */
    LimitBuilder within(Duration window);

    /** The most that may be used. */
    LimitBuilder max(Number most);

    /** Asks a person about a call that would pass the limit. */
    LimitBuilder askWhenOver();

    /**
     * Holds a call that would pass the limit until there is room, first come first served.
     *
     * <p>The wait comes after any approval, and holds no thread. Awaiting the run waits for room if
     * that is expected within 30 seconds. A call that is paused or blocked keeps its place, and
     * holds no room meanwhile. The node that held a call wakes it when others have given enough
     * back. If that node stops, the call looks for itself within an hour, or at once when its run
     * is resumed.
     */
    LimitBuilder waitWhenOver();
  }
}
