package dev.writ.core.policy;

import dev.writ.core.document.Durations;
import dev.writ.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What policy says about one call.
 *
 * @param rule the rule that decided, for people to read; empty when the call is allowed
 * @param expires how long an approval may stay unanswered; null for no limit
 * @param demands of every rule that asks, beyond one approval by anybody
 * @param advice sentences for whoever made a call that is denied, or the empty string
 */
public record Ruling(
    Decision decision,
    String rule,
    @Nullable Duration expires,
    List<Demand> demands,
    String advice) {
  /** No rule objects. */
  public static final Ruling ALLOWED = new Ruling(Decision.ALLOW, "", null, List.of(), "");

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
    return new Ruling(Decision.DENY, rule, null, List.of(), "");
  }

  public static Ruling ask(String rule, @Nullable Duration expires) {
    return new Ruling(Decision.ASK, rule, expires, List.of(), "");
  }

  public static Ruling ask(Demand demand, @Nullable Duration expires) {
    return new Ruling(Decision.ASK, demand.rule(), expires, List.of(demand), "");
  }

  /** What a rule or a limit says if it applies, from its normal form. Only a limit has a name. */
  static Ruling fromJson(Decision decision, String rule, String limit, JsonObject json) {
    Demand demand = Demand.fromJson(rule, limit, json);
    Duration expires =
        json.find("expires").map(text -> Durations.parse(text.asText())).orElse(null);
    if (decision == Decision.DENY) {
      return deny(rule).advising(demand.because());
    }
    return demand.equals(Demand.because(rule, "")) ? ask(rule, expires) : ask(demand, expires);
  }

  /** The same with a further sentence of advice. */
  Ruling advising(String more) {
    return new Ruling(decision, rule, expires, demands, (advice + " " + more).strip());
  }

  /** The sentences that say why a call to that tool is not made. */
  public String denial(String tool) {
    return "The call to "
        + tool
        + " is denied by "
        + rule
        + (advice.isEmpty() ? "" : ". " + advice);
  }

  /** Why a person is asked. */
  public String reason() {
    List<String> reasons = new ArrayList<>();
    if (demands.stream().noneMatch(demand -> demand.rule().equals(rule))) {
      reasons.add(rule);
    }
    demands.forEach(
        demand -> reasons.add(demand.because().isEmpty() ? demand.rule() : demand.because()));
    return reasons.stream().distinct().collect(Collectors.joining("\n"));
  }

  /** The decision and its rule, for people. */
  public String describe() {
    return decision
        + " "
        + rule
        + demands.stream().map(Demand::describe).collect(Collectors.joining())
        + (expires == null ? "" : ", expires in " + Durations.format(expires));
  }

  /**
   * The stricter of the two. A tie keeps this rule's text, with the shorter expiry and the demands
   * of both.
   */
  public Ruling and(Ruling other) {
    if (decision != other.decision) {
      return decision.compareTo(other.decision) > 0 ? this : other;
    }
    boolean sooner =
        other.expires != null && (expires == null || other.expires.compareTo(expires) < 0);
    return sooner || !other.demands.isEmpty()
        ? new Ruling(
            decision,
            rule,
            sooner ? other.expires : expires,
            Stream.concat(demands.stream(), other.demands.stream()).distinct().toList(),
            advice)
        : this;
  }
}
