package dev.writ.core.state;

import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Scope;
import dev.writ.core.expr.Template;
import dev.writ.core.journal.Draft;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The next event of one step while it is being decided: what was read on the way, and how surely.
 */
final class StepEvent {
  private final RunState state;
  private final StepState step;
  private final Limits limits;
  private JsonObject data = JsonObject.EMPTY;
  private Taint taint;

  StepEvent(RunState state, StepState step, Limits limits) {
    this.state = state;
    this.step = step;
    this.limits = limits;
    this.taint = step.taint;
  }

  /** Runs a decision, in which an error is the step's failure. */
  Draft decide(Supplier<Draft> decision) {
    try {
      return decision.get();
    } catch (WritException e) {
      return failed(e.failure());
    }
  }

  StepEvent with(String member, @Nullable Object value) {
    data = data.with(member, value);
    return this;
  }

  void taint(boolean applies, Taint more) {
    taint = applies ? taint.and(more) : taint;
  }

  boolean isTainted() {
    return taint != Taint.NONE;
  }

  Draft draft(EventType type) {
    return type.draft(step, taint.mark(data));
  }

  JsonValue render(String what, Template template, JsonObject variables) {
    taint(step.frame.isSimulated(template), Taint.VALUE);
    return Payloads.within(
        limits, what, template.render(step.scope(variables), limits.payloadBytes()));
  }

  /** Evaluates what decides a branch, and records the result with the values that it came from. */
  JsonValue evaluate(
      String member, Expression expression, JsonObject variables, boolean mustBeBoolean) {
    Scope scope = step.scope(variables);
    taint(
        step.frame.isSimulated(expression)
            || (step.group.owner != null && step.group.owner.simulated()),
        Taint.BRANCH);
    JsonValue result =
        mustBeBoolean ? Json.from(expression.test(scope)) : expression.evaluate(scope);
    with(
        member,
        Payloads.within(
            limits,
            "What '" + member + "' reads",
            Json.object().with("result", result).with("from", expression.reads(scope))));
    return result;
  }

  /** Checks the output, and fills the working memory once the whole step has succeeded. */
  Draft succeeded(JsonValue output) {
    boolean perPass = step.role() == StepState.Role.EACH || step.role() == StepState.Role.LOOP;
    Payloads.output(limits, "The step's output", output, perPass ? null : step.spec.output());
    if (step.level == StepState.Level.WHOLE && !step.spec.remember().isEmpty()) {
      Map<String, JsonValue> values = new HashMap<>();
      new TreeMap<>(step.spec.remember())
          .forEach(
              (key, template) ->
                  values.put(
                      key,
                      Payloads.output(
                          limits,
                          "The value for memory." + key,
                          render(
                              "The value for memory." + key,
                              template,
                              Json.object().with("output", output)),
                          step.frame.flow.memory().get(key))));
      with("remembered", values);
    }
    return with("output", output).draft(EventType.STEP_SUCCEEDED);
  }

  /**
   * A dry run goes on past a failure that a made-up value may have caused, since it says nothing
   * about the real one. A denial stands: showing it is what a dry run is for.
   */
  Draft failed(Failure failure) {
    if (taint == Taint.NONE
        || failure.code().equals(ErrorCode.DENIED)
        || failure.code().equals(ErrorCode.ENTROPY_EXHAUSTED)) {
      return ended(EventType.STEP_FAILED, failure);
    }
    Signature used = state.setup().plan().signatures().get(step.spec.uses());
    Schema schema =
        step.spec.output() != null ? step.spec.output() : used == null ? null : used.output();
    JsonValue sample = schema == null ? JsonNull.NULL : Samples.of(schema);
    return with("output", step.role() == StepState.Role.EACH ? List.of(sample) : sample)
        .with(
            "note",
            Fields.shorten(
                "Taken as a success, though it failed on simulated values. " + failure.message()))
        .draft(EventType.STEP_SUCCEEDED);
  }

  Draft ended(EventType type, Failure why) {
    return with("error", Fields.error(why).get("error")).draft(type);
  }
}
