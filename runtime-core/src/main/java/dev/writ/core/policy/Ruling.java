package dev.writ.core.policy;

import dev.writ.core.document.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What policy says about one call.
 *
 * @param rule the rule that decided, for people to read; empty when the call is allowed
 * @param expires how long an approval may stay unanswered; null for no limit
 */
public record Ruling(Decision decision, String rule, @Nullable Duration expires) {
  /** No rule objects. */
  public static final Ruling ALLOWED = new Ruling(Decision.ALLOW, "", null);

  /** From the most to the least permissive. */
  public enum Decision {
    ALLOW("allow"),
    ASK("ask"),
    DENY("deny");

    private final String word;

    Decision(String word) {
      this.word = word;
    }

    @Override
    public String toString() {
      return word;
    }
  }

  public static Ruling deny(String rule) {
    return new Ruling(Decision.DENY, rule, null);
  }

  public static Ruling ask(String rule, @Nullable Duration expires) {
    return new Ruling(Decision.ASK, rule, expires);
  }

  /** The decision and its rule, for people. */
  public String describe() {
    return decision
        + " "
        + rule
        + (expires == null ? "" : ", expires in " + Durations.format(expires));
  }

  /** The stricter of the two. A tie keeps this rule's text, with the shorter expiry. */
  public Ruling and(Ruling other) {
    if (decision != other.decision) {
      return decision.compareTo(other.decision) > 0 ? this : other;
    }
    boolean sooner =
        other.expires != null && (expires == null || other.expires.compareTo(expires) < 0);
    return sooner ? new Ruling(decision, rule, other.expires) : this;
  }
}
