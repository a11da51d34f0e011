package dev.writ.core.plan;

import dev.writ.core.document.Durations;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Template;
import dev.writ.core.json.Schema;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One compiled step.
 *
 * @param written its {@code with} as the manifest has it
 * @param with for {@code assert}, renders to an object with {@code that} and perhaps {@code
 *     message}
 */
public record StepSpec(
    String id,
    String uses,
    List<String> needs,
    JsonValue written,
    Template with,
    @Nullable Expression when,
    @Nullable Duration timeout,
    @Nullable Schema output) {
  /** The built-in step whose output is its input. */
  public static final String VALUE = "value";

  /** The built-in step that fails unless its condition holds. */
  public static final String ASSERT = "assert";

  public static final Set<String> BUILT_IN = Set.of(VALUE, ASSERT);

  /**
   * What the manifest says about this step's calls to a tool: nothing, if code or a model makes
   * them.
   */
  public JsonValue writtenFor(String tool) {
    return uses.equals(tool) ? written : JsonNull.NULL;
  }

  /** From the normal form that {@link StepReader} gives. */
  static StepSpec fromJson(JsonObject step) {
    String uses = step.get("uses").asText();
    JsonValue with = step.find("with").orElse(JsonObject.EMPTY);
    if (uses.equals(ASSERT)) {
      with = with.asObject().with("that", "${{ " + with.asObject().get("that").asText() + " }}");
    }
    return new StepSpec(
        step.get("id").asText(),
        uses,
        step.find("needs").map(JsonValue::asList).orElse(List.of()).stream()
            .map(JsonValue::asText)
            .toList(),
        with,
        Template.parse(with, Expression.MAX_NESTING),
        step.find("when")
            .map(when -> Expression.parse(when.asText(), Expression.MAX_NESTING))
            .orElse(null),
        step.find("timeout").map(timeout -> Durations.parse(timeout.asText())).orElse(null),
        step.find("output").map(Schema::trusted).orElse(null));
  }
}
