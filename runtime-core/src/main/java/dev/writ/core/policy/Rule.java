package dev.writ.core.policy;

import dev.writ.core.document.Durations;
import dev.writ.core.document.TextForm;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Scope;
import dev.writ.core.policy.Selector.Kind;
import dev.writ.core.shell.Classification;
import dev.writ.error.WritException;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code deny} or {@code ask}.
 *
 * @param ruling what it says if it applies
 */
record Rule(Selector selector, @Nullable Expression when, Ruling ruling) {
  static final String INPUT = "input";

  /** From the normal form: a mapping of one kind of selector, and its settings. */
  static Rule fromJson(Ruling.Decision decision, JsonObject json) {
    Kind kind =
        Stream.of(Kind.values())
            .filter(one -> json.find(one.key()).isPresent())
            .findFirst()
            .orElseThrow();
    Selector selector = Selector.of(kind, json.get(kind.key()).asText());
    Expression when =
        json.find("when")
            .map(text -> Expression.parse(text.asText(), Expression.MAX_NESTING))
            .orElse(null);
    Duration expires =
        json.find("expires").map(text -> Durations.parse(text.asText())).orElse(null);
    String shown = selector + (when == null ? "" : " when " + when.text());
    return new Rule(selector, when, new Ruling(decision, shown, expires));
  }

  /** Whether it denies every call to a tool that has these tags. */
  boolean alwaysDenies(String tool, List<String> actions) {
    return ruling.decision() == Ruling.Decision.DENY
        && when == null
        && selector.selects(tool, actions);
  }

  /** What this rule says about a call that it covers. */
  Ruling judge(JsonValue input, TextForm form) {
    return judge(input, form, ruling);
  }

  /** What this rule says about a call that it covers if classification says so. */
  Ruling judge(JsonValue input, Classification call) {
    return switch (selector.match(call)) {
      case YES -> judge(input, call.form(), ruling);
      case MAYBE -> judge(input, call.form(), Selector.inDoubt(ruling, call));
      case NO -> Ruling.ALLOWED;
    };
  }

  private Ruling judge(JsonValue input, TextForm form, Ruling ifItHolds) {
    Scope scope = Scope.of(Json.object().with(INPUT, input), form);
    try {
      return when == null || when.test(scope) ? ifItHolds : Ruling.ALLOWED;
    } catch (WritException e) {
      return Ruling.deny(ruling.rule() + " (" + e.getMessage() + ")");
    }
  }
}
