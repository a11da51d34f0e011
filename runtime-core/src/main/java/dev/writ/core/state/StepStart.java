package dev.writ.core.state;

import dev.writ.core.expr.Expression;
import dev.writ.core.journal.Draft;
import dev.writ.core.plan.StepSpec;
import dev.writ.error.ErrorCode;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonBoolean;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonString;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.util.Set;

/** Decides how a step whose needs are finished begins: it is skipped, computed here, or started. */
public final class StepStart {
  private final RunState state;
  private final StepState step;
  private JsonObject data = JsonObject.EMPTY;
  private Taint taint = Taint.NONE;

  private StepStart(RunState state, StepState step) {
    this.state = state;
    this.step = step;
  }

  public static Draft begin(RunState state, StepState step, Limits limits) {
    StepStart start = new StepStart(state, step);
    try {
      return start.begin(limits);
    } catch (WritException e) {
      return StepEnd.failed(state, step, start.data, start.taint, e.failure());
    }
  }

  private Draft begin(Limits limits) {
    if (step.needs.stream().anyMatch(need -> need.taint == Taint.BRANCH)) {
      taint = Taint.BRANCH;
    }
    for (StepState need : step.needs) {
      if (need.status == RunStatus.SKIPPED) {
        return skip("It needs " + need.id() + ", which was skipped.");
      }
    }
    Expression when = step.spec.when();
    if (when != null && !holds(when, limits)) {
      return skip("Its condition is false: " + when.text());
    }
    taint = taint.and(readsSimulated(state, step.spec.with().steps()) ? Taint.VALUE : Taint.NONE);
    JsonValue input =
        Payloads.within(
            limits, "The step's input", step.spec.with().render(state, limits.payloadBytes()));
    return switch (step.spec.uses()) {
      case StepSpec.VALUE -> succeed(input, limits);
      case StepSpec.ASSERT -> succeed(asserted(input.asObject()), limits);
      default ->
          EventType.STEP_STARTED.draft(
              step, taint.mark(data.with("uses", step.spec.uses()).with("input", input)));
    };
  }

  private boolean holds(Expression when, Limits limits) {
    JsonValue from = Payloads.within(limits, "What the condition reads", when.reads(state));
    boolean guess = readsSimulated(state, when.steps());
    taint = guess ? Taint.BRANCH : taint;
    boolean result = true;
    try {
      result = when.test(state);
    } catch (WritException e) {
      if (!guess) {
        throw e;
      }
      data = data.with("note", "Its condition was taken as true. " + e.getMessage());
    }
    data = data.with("when", Json.object().with("result", result).with("from", from));
    return result;
  }

  private static JsonValue asserted(JsonObject input) {
    if (!(input.get("that") instanceof JsonBoolean that)) {
      throw new WritException(
          ErrorCode.EXPRESSION_FAILED,
          "'that' must be true or false, and is " + input.get("that").type() + ".");
    } else if (!that.value()) {
      String message =
          input
              .find("message")
              .map(text -> text instanceof JsonString string ? string.value() : text.toString())
              .orElse("The assertion is false.");
      throw new WritException(ErrorCode.ASSERTION_FAILED, message);
    }
    return that;
  }

  private Draft succeed(JsonValue output, Limits limits) {
    return EventType.STEP_SUCCEEDED.draft(
        step,
        taint.mark(
            data.with(
                "output",
                Payloads.output(limits, "The step's output", output, step.spec.output()))));
  }

  private Draft skip(String why) {
    return EventType.STEP_SKIPPED.draft(step, taint.mark(data.with("note", why)));
  }

  static boolean readsSimulated(RunState state, Set<String> steps) {
    return steps.stream().anyMatch(id -> state.step(id).simulated());
  }
}
