package dev.writ.core.policy;

import com.google.re2j.Pattern;
import dev.writ.core.document.Durations;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Scope;
import dev.writ.error.WritException;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One entry under {@code deny} or {@code ask}. */
final class Rule {
  static final String TOOL = "tool";
  static final String ACTION = "action";
  static final String INPUT = "input";

  private final Ruling ruling;
  private final boolean byTool;
  private final Pattern target;
  private final @Nullable Expression when;

  /** From the normal form: a mapping of {@code tool} or {@code action}, and its settings. */
  Rule(Ruling.Decision decision, JsonObject json) {
    byTool = json.find(TOOL).isPresent();
    String kind = byTool ? TOOL : ACTION;
    String glob = json.get(kind).asText();
    target =
        Pattern.compile(
            Arrays.stream(glob.split("\\*", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*")));
    when =
        json.find("when")
            .map(text -> Expression.parse(text.asText(), Expression.MAX_NESTING))
            .orElse(null);
    ruling =
        new Ruling(
            decision,
            kind + ":" + glob + (when == null ? "" : " when " + when.text()),
            json.find("expires").map(text -> Durations.parse(text.asText())).orElse(null));
  }

  boolean covers(String tool, List<String> actions) {
    return byTool ? target.matches(tool) : actions.stream().anyMatch(target::matches);
  }

  /** What this rule says about a call that it covers. */
  Ruling judge(JsonValue input) {
    Scope scope = name -> name.equals(INPUT) ? Optional.of(input) : Optional.empty();
    try {
      return when == null || when.test(scope) ? ruling : Ruling.ALLOWED;
    } catch (WritException e) {
      return Ruling.deny(ruling.rule() + " (" + e.getMessage() + ")");
    }
  }

  String describe() {
    Duration expires = ruling.expires();
    return ruling.decision()
        + " "
        + ruling.rule()
        + (expires == null ? "" : ", expires in " + Durations.format(expires));
  }
}
