package dev.writ.tool;

import dev.writ.internal.Core;
import dev.writ.json.JsonValue;

/**
 * A step written in Java: code that decides, and makes its effects through a {@link StepContext}.
 * Immutable: each setting returns a copy. A run pins its schema, tools and version.
 *
 * @param <I> the input, as for a {@link Tool}; {@link JsonValue} takes anything
 */
public interface Step<I> extends Component {
  /** A step that a manifest names in {@code uses}. It can call no tool until it is given some. */
  static <I> Step<I> of(String name, Class<I> input, StepExecutor<I> executor) {
    return Core.get(Core.Runtimes.class).step(name, input, executor);
  }

  /** The name that manifests use. */
  String name();

  /** Sets the only tools that the step may call. Registering the step registers them. */
  Step<I> tools(Tool<?>... tools);

  /** Sets a version. Change it when unfinished runs must not continue with the new code. */
  Step<I> version(String version);

  @Override
  default void addTo(Registry registry) {
    registry.add(this);
  }
}
