package dev.writ.core.state;

import dev.writ.core.document.TextForm;
import dev.writ.core.event.RunSetup;
import dev.writ.core.expr.Expression;
import dev.writ.core.expr.Reference;
import dev.writ.core.expr.Scope;
import dev.writ.core.expr.Template;
import dev.writ.core.json.Payloads;
import dev.writ.core.plan.PlanValue;
import dev.writ.core.policy.PolicyValue;
import dev.writ.error.WritException;
import dev.writ.flow.Limits;
import dev.writ.json.Json;
import dev.writ.json.JsonNull;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the expressions of one flow can read: of the run's own flow, or of one use of a sub-flow.
 */
public final class Frame implements Scope {
  private final PlanValue flow;
  final Map<String, StepState> steps = new HashMap<>();

  /** The policies of this sub-flow and of those around it. */
  private final List<PolicyValue> policies;

  private final JsonObject inputs;
  final RunSetup run;
  private JsonObject memory = JsonObject.EMPTY;
  private boolean memoryIsSimulated;

  Frame(PlanValue flow, JsonObject inputs, RunSetup run, List<PolicyValue> policies) {
    this.flow = flow;
    this.inputs = inputs;
    this.run = run;
    this.policies = policies;
    flow.memory()
        .forEach(
            (key, schema) ->
                memory =
                    memory.with(
                        key,
                        schema.document() instanceof JsonObject keywords
                            ? keywords.find("default").orElse(null)
                            : null));
  }

  public PlanValue flow() {
    return flow;
  }

  public List<PolicyValue> policies() {
    return policies;
  }

  void remember(StepState step, JsonObject values) {
    values.members().forEach((key, value) -> memory = memory.with(key, value));
    memoryIsSimulated |= step.simulated() && !step.spec().remember().isEmpty();
  }

  public boolean isSimulated(Template template) {
    return isSimulated(template.steps(), template.variables());
  }

  public boolean isSimulated(Expression expression) {
    return isSimulated(expression.steps(), expression.variables());
  }

  private boolean isSimulated(Set<String> read, Set<String> variables) {
    return (memoryIsSimulated && variables.contains("memory"))
        || read.stream().map(steps::get).anyMatch(step -> step != null && step.simulated());
  }

  /** This frame with more variables, such as a pass's {@code item}. */
  Scope with(JsonObject variables) {
    return new Scope() {
      @Override
      public Optional<JsonValue> variable(String name) {
        return variables.find(name).or(() -> Frame.this.variable(name));
      }

      @Override
      public Optional<JsonValue> step(String id, Reference.Source part) {
        return Frame.this.step(id, part);
      }

      @Override
      public TextForm textForm() {
        return run.textForm();
      }
    };
  }

  @Override
  public TextForm textForm() {
    return run.textForm();
  }

  @Override
  public Optional<JsonValue> variable(String name) {
    return switch (name) {
      case "inputs" -> Optional.of(inputs);
      case "context" -> Optional.of(run.context());
      case "memory" -> Optional.of(memory);
      default -> Optional.empty();
    };
  }

  @Override
  public Optional<JsonValue> step(String id, Reference.Source part) {
    Optional<StepState> step = Optional.ofNullable(steps.get(id));
    return switch (part) {
      case OUTPUT -> step.flatMap(StepState::output);
      case STATUS -> step.flatMap(StepState::status).map(status -> Json.from(status.toString()));
      case ERROR ->
          step.flatMap(StepState::failure)
              .map(why -> Json.from(Map.of("code", why.code().code(), "message", why.message())));
      case VARIABLE -> Optional.empty();
    };
  }

  /**
   * Renders the flow's outputs. One that rests on a simulated value is named in the list, and is
   * null if that value makes it fail.
   */
  public JsonObject outputs(Limits limits, List<String> simulated) {
    Map<String, JsonValue> outputs = new HashMap<>();
    long bytesLeft = limits.payloadBytes();
    for (Map.Entry<String, Template> output : flow.outputTemplates().entrySet()) {
      boolean tainted = isSimulated(output.getValue());
      JsonValue value = JsonNull.NULL;
      try {
        value = Payloads.within(limits, "Its value", output.getValue().render(this, bytesLeft));
      } catch (WritException e) {
        if (!tainted) {
          throw new WritException(e.code(), "Output " + output.getKey() + ": " + e.getMessage(), e);
        }
      }
      bytesLeft -= value.byteSize();
      outputs.put(output.getKey(), value);
      if (tainted) {
        simulated.add(output.getKey());
      }
    }
    return JsonObject.of(outputs);
  }
}
