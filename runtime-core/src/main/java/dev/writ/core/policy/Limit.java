package dev.writ.core.policy;

import dev.writ.core.document.Durations;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Scope;
import dev.writ.core.json.JsonValues;
import dev.writ.core.shell.Classification;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonNumber;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.RunIndex;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One entry under {@code limits}: a bound on what all of a tenant's runs do. Immutable. */
public final class Limit {

  /**
   * No real amount has more digits on either side of its point, and a sum of longer ones is slow.
   */
  static final int MAX_DIGITS = 40;

  private final JsonObject json;
  private final String name;
  private final @Nullable Selector selector;
  private final @Nullable Expression when;
  private final @Nullable Expression sum;
  private final String counter;
  private final List<Expression> per;
  private final @Nullable Duration within;
  private final BigDecimal max;
  private final Over over;

  /** What becomes of a call that would pass a limit. */
  public enum Over {
    DENY("deny"),
    ASK("ask"),
    WAIT("wait");

    private final String word;

    Over(String word) {
      this.word = word;
    }

    @Override
    public String toString() {
      return word;
    }
  }

  /** From the normal form. */
  Limit(JsonObject json) {
    this.json = json;
    name = json.get("name").asText();
    selector = Selector.in(json).orElse(null);
    when = Rule.expression(json, "when");
    sum = Rule.expression(json, "sum");
    counter = json.find("counter").map(JsonValue::asText).orElse("");
    per =
        JsonValues.texts(json, "per").stream()
            .map(text -> Expression.parseRule(text, Expression.MAX_NESTING))
            .toList();
    within = json.find("within").map(time -> Durations.parse(time.asText())).orElse(null);
    max = json.get("max").asNumber();
    over =
        json.find("over")
            .map(word -> Over.valueOf(word.asText().toUpperCase(Locale.ROOT)))
            .orElse(Over.DENY);
  }

  public JsonObject toJson() {
    return json;
  }

  public String name() {
    return name;
  }

  /**
   * Whether a call is, or may be, of the kind that it names. One that has only a counter selects
   * all.
   */
  public boolean selects(
      List<PolicyValue> policies, String tool, List<String> actions, JsonValue input) {
    return selector == null || PolicyValue.maySelect(selector, policies, tool, actions, input);
  }

  /** Whether it counts a counter whoever spends it. */
  public boolean selectsSpending() {
    return selector == null;
  }

  /** Whether a plan lists it for a tool that reserves those counters. */
  public boolean concerns(String tool, List<String> actions, Predicate<String> reserves) {
    return (counter.isEmpty() || reserves.test(counter))
        && (selector == null
            || selector.selects(tool, actions)
            || (selector.kind() == Selector.Kind.PREFIX && Classification.isShell(tool)));
  }

  /** Whether it could count a call to that tool against that counter. */
  public boolean counts(String budgetCounter, String tool, List<String> actions) {
    return counter.equals(budgetCounter) && (selector == null || selector.selects(tool, actions));
  }

  /**
   * What a call that it selects would take, unless the call is none of its concern.
   *
   * @param reserved what the call reserves of each counter of a budget
   * @throws WritException if the condition, the amount or the key cannot be read
   */
  public Optional<LimitUse> use(
      JsonValue input, Map<String, BigDecimal> reserved, RuleScope layer) {
    Scope scope = layer.about(input, null);
    if ((!counter.isEmpty() && !reserved.containsKey(counter))
        || (when != null && !when.test(scope))) {
      return Optional.empty();
    }
    JsonValue amount =
        sum == null
            ? Json.from(reserved.getOrDefault(counter, BigDecimal.ONE))
            : sum.evaluate(scope);
    if (!(amount instanceof JsonNumber number) || !isAmount(number.value())) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "%s must be a number that is not negative, of at most %s digits either side of its point."
              .formatted(sum == null ? counter : sum, MAX_DIGITS));
    }
    return Optional.of(
        use(per.stream().map(part -> part.evaluate(scope)).toList(), number.value()));
  }

  /**
   * That amount of it for that key.
   *
   * @throws WritException {@code invalid_input} if the key does not fit
   */
  public LimitUse use(List<JsonValue> key, BigDecimal amount) {
    if (key.size() != per.size()) {
      throw new WritException(
          ErrorCode.INVALID_INPUT,
          "Limit %s is counted per %s, so its key has %s value(s), not %s."
              .formatted(name, per, per.size(), key.size()));
    }
    for (int i = 0; i < key.size(); i++) {
      JsonValue part = key.get(i);
      if (part.depth() > 0
          || part == JsonNull.NULL
          || (part instanceof JsonString text && text.value().isBlank())) {
        throw new WritException(
            ErrorCode.INVALID_INPUT,
            per.get(i) + " must be a text that is not blank, a number or a boolean.");
      }
    }
    return new LimitUse(
        name,
        RunIndex.fingerprint(name, key),
        amount,
        counter,
        within,
        max,
        over,
        BigDecimal.ZERO,
        BigDecimal.ZERO,
        false);
  }

  static boolean isAmount(BigDecimal amount) {
    return amount.signum() >= 0
        && amount.scale() <= MAX_DIGITS
        && amount.precision() - (long) amount.scale() <= MAX_DIGITS;
  }

  /** What it says about a call that would pass it, and may not wait. */
  public Ruling ruling() {
    return Ruling.fromJson(
        over == Over.ASK ? Ruling.Decision.ASK : Ruling.Decision.DENY, toString(), name, json);
  }

  /** Whether every call to a tool that reserves those counters counts against it. */
  public boolean countsEvery(String tool, List<String> actions, Predicate<String> reserves) {
    return when == null
        && (counter.isEmpty() || reserves.test(counter))
        && (selector == null || selector.selects(tool, actions));
  }

  /**
   * What it lets one run spend of a counter, if it counts for ever, and by no key that a call could
   * vary.
   */
  public Optional<BigDecimal> boundOn(String budgetCounter) {
    return Optional.of(max)
        .filter(
            unused ->
                counter.equals(budgetCounter)
                    && within == null
                    && per.stream().noneMatch(part -> part.variables().contains(Rule.INPUT)));
  }

  /** What it does, for a plan. */
  public String describe() {
    return over == Over.WAIT ? over + " " + this : ruling().describe();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Limit that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return "limit %s (at most %s %s%s%s%s)"
        .formatted(
            name,
            Json.from(max),
            sum != null ? "of " + sum : counter.isEmpty() ? "call(s)" : "of " + counter,
            per.isEmpty()
                ? ""
                : per.stream()
                    .map(Expression::text)
                    .collect(Collectors.joining(" and ", " per ", "")),
            within == null ? "" : " within " + Durations.format(within),
            when == null ? "" : " when " + when);
  }
}
