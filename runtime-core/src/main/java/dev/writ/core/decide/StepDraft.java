package dev.writ.core.decide;

import dev.writ.core.event.Simulated;
import dev.writ.core.event.StepEvent;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Scope;
import dev.writ.core.expr.Template;
import dev.writ.core.json.Payloads;
import dev.writ.core.json.Samples;
import dev.writ.core.json.Schema;
import dev.writ.core.plan.Signature;
import dev.writ.core.state.RunState;
import dev.writ.core.state.StepState;
import dev.writ.error.ErrorCode;
import dev.writ.error.Failure;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.RunStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The next event of one step while it is being decided: what was read on the way, and how surely.
 */
final class StepDraft {
  private final RunState state;
  private final StepState step;
  private final Limits limits;
  private final Map<String, JsonValue> conditions = new HashMap<>();
  private String note = "";
  private StepEvent.@Nullable Reuse reuse;
  private Simulated simulated;

  StepDraft(RunState state, StepState step, Limits limits) {
    this.state = state;
    this.step = step;
    this.limits = limits;
    this.simulated = step.simulation();
  }

  /** Runs a decision, in which an error is the step's failure. */
  StepEvent decide(Supplier<StepEvent> decision) {
    try {
      return decision.get();
    } catch (WritException e) {
      return failed(e.failure());
    }
  }

  StepDraft note(String text) {
    note = text;
    return this;
  }

  StepDraft reusing(StepEvent.Reuse earlier) {
    reuse = earlier;
    return this;
  }

  void simulate(boolean applies, Simulated more) {
    simulated = applies ? simulated.and(more) : simulated;
  }

  boolean isSimulated() {
    return simulated != Simulated.NONE;
  }

  StepEvent.Notes notes() {
    return new StepEvent.Notes(simulated, note, Map.copyOf(conditions), reuse);
  }

  JsonValue render(String what, Template template, JsonObject variables) {
    simulate(step.frame().isSimulated(template), Simulated.VALUE);
    return Payloads.within(
        limits, what, template.render(step.scope(variables), limits.payloadBytes()));
  }

  /** Evaluates what decides a branch, and records the result with the values that it came from. */
  JsonValue evaluate(
      String key, Expression expression, JsonObject variables, boolean mustBeBoolean) {
    Scope scope = step.scope(variables);
    simulate(
        step.frame().isSimulated(expression)
            || step.owner().filter(StepState::simulated).isPresent(),
        Simulated.BRANCH);
    JsonValue result =
        mustBeBoolean ? Json.from(expression.test(scope)) : expression.evaluate(scope);
    conditions.put(
        key,
        Payloads.within(
            limits,
            "What '" + key + "' reads",
            Json.object().with("result", result).with("from", expression.reads(scope))));
    return result;
  }

  /** Checks the output, and fills the working memory once the whole step has succeeded. */
  StepEvent succeeded(JsonValue output) {
    boolean perPass = step.role() == StepState.Role.EACH || step.role() == StepState.Role.LOOP;
    Payloads.output(limits, "The step's output", output, perPass ? null : step.spec().output());
    Map<String, JsonValue> remembered = new HashMap<>();
    for (Map.Entry<String, Template> kept :
        step.isWhole()
            ? step.spec().remember().entrySet()
            : Set.<Map.Entry<String, Template>>of()) {
      String what = "The value for memory." + kept.getKey();
      JsonValue value = render(what, kept.getValue(), Json.object().with("output", output));
      remembered.put(
          kept.getKey(),
          Payloads.output(limits, what, value, step.frame().flow().memory().get(kept.getKey())));
    }
    return new StepEvent.Succeeded(step.id(), output, JsonObject.of(remembered), notes());
  }

  /**
   * A dry run goes on past a failure that a made-up value may have caused, since it says nothing
   * about the real one. A denial stands: showing it is what a dry run is for.
   */
  StepEvent failed(Failure failure) {
    if (!isSimulated()
        || failure.code().equals(ErrorCode.DENIED)
        || failure.code().equals(ErrorCode.ENTROPY_EXHAUSTED)) {
      return ended(RunStatus.FAILED, failure);
    }
    Signature used = state.setup().plan().signatures().get(step.spec().uses());
    Schema schema =
        step.spec().output() != null ? step.spec().output() : used == null ? null : used.output();
    JsonValue sample = schema == null ? JsonNull.NULL : Samples.of(schema);
    note("Taken as a success, though it failed on simulated values. " + failure.message());
    return new StepEvent.Succeeded(
        step.id(),
        step.role() == StepState.Role.EACH ? Json.from(List.of(sample)) : sample,
        JsonObject.EMPTY,
        notes());
  }

  StepEvent ended(RunStatus status, Failure why) {
    return new StepEvent.Ended(step.id(), status, why, StepEvent.Cause.OWN, notes());
  }

  StepEvent skipped(StepEvent.Cause cause, String why) {
    return new StepEvent.Ended(step.id(), RunStatus.SKIPPED, null, cause, note(why).notes());
  }

  StepEvent repeating(@Nullable Duration backoff) {
    return new StepEvent.Repeating(step.id(), backoff, notes());
  }
}
