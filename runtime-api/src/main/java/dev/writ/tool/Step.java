package dev.writ.tool;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.flow.Flow;
import dev.writ.internal.Core;
import dev.writ.json.Json;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;

/**
 * A step written in Java: code that decides, and makes its effects through a {@link StepContext}.
 * Immutable: each setting returns a copy. A run pins its schema, tools and version.
 *
 * @param <I> the input, as for a {@link Tool}; {@link JsonValue} takes anything
 */
@ImplementedByWrit
public interface Step<I> extends Component {
  /** A step that a manifest names in {@code uses}. It can call no tool until it is given some. */
  static <I> Step<I> of(String name, Class<I> input, StepExecutor<I> executor) {
    return Core.get(Core.Runtimes.class).step(name, input, null, executor);
  }

  /** A step whose input is described by a JSON Schema instead of a Java type. */
  static Step<JsonValue> of(String name, JsonValue schema, StepExecutor<JsonValue> executor) {
    return Core.get(Core.Runtimes.class).step(name, JsonValue.class, schema, executor);
  }

  /** The name that manifests use. */
  String name();

  /**
   * Sets the only tools, models and steps that the step may call. Registering the step registers
   * them. A step that is called runs inside its caller, and its effects are the caller's.
   */
  Step<I> tools(Component... tools);

  /**
   * Adds tools, models ({@code model:NAME}) or steps that are registered or declared elsewhere. A
   * plan checks that they are.
   */
  Step<I> calls(String... names);

  /**
   * Binds its calls to a contract, whose evidence must stand when it returns. If another step calls
   * this one, it binds that whole step.
   */
  Step<I> contract(Contract contract);

  /** Says what the step does, for the models that may call it. */
  Step<I> description(String text);

  /** Checks outputs against the type's schema. By default any is accepted. */
  default Step<I> returns(Class<?> type) {
    return returns(Json.schema(type));
  }

  /** Checks outputs against a JSON Schema. */
  Step<I> returns(JsonValue schema);

  /** Sets a version. Change it when unfinished runs must not continue with the new code. */
  Step<I> version(String version);

  /**
   * The flow that is only this step, to add a policy or a budget to. Its input is {@code input},
   * its step is {@code step}, and its output is {@code result}. It grants what the step's models
   * need.
   */
  default Flow.Builder flow() {
    return Core.get(Core.Agents.class).flowOf(this);
  }

  @Override
  default void addTo(Registry registry) {
    registry.add(this);
  }
}
