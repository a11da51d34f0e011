package dev.writ.core.state;

import dev.writ.core.expr.Scope;
import dev.writ.core.plan.StepSpec;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.List;

/**
 * The inverse of a step that succeeded, ready to be executed by another run.
 *
 * @param step the path of the step that it undoes, with a number if that step owes several
 * @param written its {@code with} as the manifest has it, which is what may name secrets
 * @param rendered its input, or the error that rendering gave
 * @param policies of the sub-flows around that step, which bind its inverse too
 */
public record Undo(
    String step, String uses, JsonValue written, JsonObject rendered, List<PolicyValue> policies) {
  /** A compensation's step has this before the path of the step that it undoes. */
  public static final String PREFIX = "undo:";

  public static Undo of(StepState step, JsonValue output, StepSpec inverse, Limits limits) {
    JsonObject rendered;
    try {
      Scope scope = step.scope(Json.object().with("input", step.input()).with("output", output));
      rendered =
          Json.object()
              .with(
                  "input",
                  Payloads.within(
                      limits,
                      "The input of its inverse",
                      inverse.with().render(scope, limits.payloadBytes())));
    } catch (WritException e) {
      rendered = Fields.error(e.failure());
    }
    return new Undo(step.id(), inverse.uses(), inverse.written(), rendered, step.frame.policies);
  }

  /** The same inverse under a name of its own, for a step that already owes one. */
  public Undo numbered(int number) {
    return new Undo(step + "@" + number, uses, written, rendered, policies);
  }

  /** The path of the step that an inverse of this name undoes. */
  public static String path(String name) {
    return name.replaceFirst("@\\d+$", "");
  }

  JsonValue arguments() {
    Failure failure = Fields.failure(rendered);
    if (failure != null) {
      throw new WritException(failure.code(), failure.message());
    }
    return rendered.get("input");
  }

  JsonObject toJson() {
    return rendered
        .with("step", step)
        .with("uses", uses)
        .with("with", written)
        .with("policies", policies.stream().map(PolicyValue::toJson).toList());
  }

  static Undo fromJson(JsonObject json) {
    return new Undo(
        Fields.text(json, "step"),
        Fields.text(json, "uses"),
        json.get("with"),
        Json.object()
            .with("input", json.find("input").orElse(null))
            .with("error", json.find("error").orElse(null)),
        json.get("policies").asList().stream()
            .map(policy -> PolicyValue.fromJson(policy.asObject()))
            .toList());
  }
}
