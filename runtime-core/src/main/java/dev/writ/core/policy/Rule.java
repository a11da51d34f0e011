package dev.writ.core.policy;

import dev.writ.core.expr.Expression;
import dev.writ.core.shell.Classification;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code deny} or {@code ask}.
 *
 * @param ruling what it says if it applies
 */
record Rule(Selector selector, @Nullable Expression when, @Nullable Unless unless, Ruling ruling) {
  static final String INPUT = "input";
  static final String CONTEXT = "context";
  static final String EARLIER = "earlier";

  /** From the normal form: a mapping of one kind of selector, and its settings. */
  static Rule fromJson(Ruling.Decision decision, JsonObject json) {
    Selector selector = Selector.in(json).orElseThrow();
    Expression when = expression(json, "when");
    Unless unless = json.find("unless").map(JsonValue::asObject).map(Unless::fromJson).orElse(null);
    String shown =
        selector
            + (when == null ? "" : " when " + when.text())
            + (unless == null ? "" : " " + unless);
    return new Rule(selector, when, unless, Ruling.fromJson(decision, shown, "", json));
  }

  static @Nullable Expression expression(JsonObject json, String key) {
    return json.find(key)
        .map(text -> Expression.parseRule(text.asText(), Expression.MAX_NESTING))
        .orElse(null);
  }

  /** Whether it denies every call to a tool that has these tags. */
  boolean alwaysDenies(String tool, List<String> actions) {
    return ruling.decision() == Ruling.Decision.DENY
        && when == null
        && unless == null
        && selector.selects(tool, actions);
  }

  /** What this rule says about a call that it covers. */
  Ruling judge(JsonValue input, RuleScope scope) {
    return judge(input, scope, ruling);
  }

  /** What this rule says about a call that it covers if classification says so. */
  Ruling judge(JsonValue input, RuleScope scope, Classification call) {
    return switch (selector.match(call)) {
      case YES -> judge(input, scope, ruling);
      case MAYBE -> judge(input, scope, Selector.inDoubt(ruling, call));
      case NO -> Ruling.ALLOWED;
    };
  }

  private Ruling judge(JsonValue input, RuleScope scope, Ruling ifItHolds) {
    try {
      if (when != null && !when.test(scope.about(input, null))) {
        return Ruling.ALLOWED;
      }
    } catch (WritException e) {
      return Ruling.deny(ruling.rule() + " (" + e.getMessage() + ")");
    }
    return unless == null
        ? ifItHolds
        : unless.obstacle(input, scope).map(ifItHolds::advising).orElse(Ruling.ALLOWED);
  }
}
