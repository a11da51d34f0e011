package dev.writ.verify;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.internal.Core;
import dev.writ.model.Model;
import dev.writ.run.Verification;
import dev.writ.run.Vote;
import dev.writ.tool.Component;
import java.util.Locale;

/**
 * A check on what a step or a run produced. Register it, and name it under {@code verify}.
 * Immutable: each setting returns a copy.
 *
 * <p>Like a step's, its code <b>runs again</b> after every wait and in replay, and must vote the
 * same way each time. It reaches the world and randomness only through {@link Subject#context}.
 * Code that throws votes {@code fail}.
 */
@ImplementedByWrit
public interface Rule extends Component {
  /** A rule in Java. By default it is structural, deterministic, costs 1 and runs after a step. */
  static Rule of(String id, Code code) {
    return Core.get(Core.Agents.class).rule(id, code);
  }

  /**
   * A rule that fails unless an expression over {@code input}, {@code output} and {@code context}
   * is true.
   */
  static Rule expression(String id, String that) {
    return Core.get(Core.Agents.class).expressionRule(id, that);
  }

  /**
   * A rule that asks a model whether the criteria are met. It is epistemic and statistical, and its
   * call is budgeted like any.
   */
  static Rule judge(String id, Model model, String criteria) {
    return Core.get(Core.Agents.class).judge(id, model, criteria);
  }

  /** The name under {@code verify}. */
  String id();

  /**
   * Sets the version, by default {@code 1}. Every vote records it, and an unfinished run does not
   * go on with another.
   */
  Rule version(String version);

  /** Sets what kind of thing it checks. */
  Rule category(Category category);

  /** Sets what one vote counts against the policy's {@code maxCost}. */
  Rule cost(int cost);

  /**
   * Says how much chance there is in its vote. If that is more than the policy's {@code
   * maxRandomness}, a pass counts as an escalation. By default the policy allows any.
   */
  Rule randomness(Randomness randomness);

  /** Sets when it runs. */
  Rule phase(Verification.Phase phase);

  /** Sets the only tools that it may call. */
  Rule tools(Component... tools);

  /** A rule's code. */
  @FunctionalInterface
  interface Code {
    /** The vote. */
    Vote check(Subject subject) throws Exception;
  }

  /** What kind of thing a rule checks. It labels the vote. */
  enum Category {
    /** Form. */
    STRUCTURAL,
    /** Whether a conclusion is warranted. */
    EPISTEMIC,
    /** Size or spending. */
    BUDGET,
    /** Citations and receipts. */
    EVIDENCE,
    /** Stored bytes. */
    ARTIFACT,
    /** The host's own rules of conduct. */
    POLICY;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How much chance there is in a vote, from least to most. */
  enum Randomness {
    /** None. */
    DETERMINISTIC,
    /** It checks a random part, exactly. */
    SAMPLED,
    /** It can be wrong about what it looks at, as a model can. */
    STATISTICAL;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
