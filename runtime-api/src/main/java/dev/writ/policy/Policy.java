package dev.writ.policy;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Grants and rules: a manifest's {@code policy}, or the host's ceiling over every manifest.
 * Immutable.
 *
 * <p>A rule is {@code tool:GLOB}, {@code action:TAG} or {@code command-prefix:TEXT}, with an
 * optional condition over {@code input}. Deny beats ask and ask beats allow, in any order. A
 * condition that cannot be evaluated denies. A registered tool is allowed unless a rule says
 * otherwise, and a file or command is denied unless both the manifest and the ceiling grant it.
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

    /** Asks a person before every call that the rule matches. */
    Builder ask(String rule);

    /** Asks before a matching call when the expression is true. */
    Builder ask(String rule, String when);

    /** Asks when the expression is true, and refuses the call if nobody answers in time. */
    Builder ask(String rule, String when, Duration expires);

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
}
