package dev.writ.tool;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.internal.VersionedRegistry;
import java.util.List;

/** Something that a host registers: a tool, a step, or a set of them. */
@FunctionalInterface
public interface Component {
  /** Adds this component's parts. */
  void addTo(Registry registry);

  /**
   * These components as earlier versions, to register beside the current ones. They serve only the
   * runs that began with them, and no new plan can use them. A tool, step or rule must differ in
   * its version from every other of its name. A model or an agent is told apart by its settings.
   */
  static Component previous(Component... components) {
    List<Component> earlier = List.of(components);
    return registry -> earlier.forEach(((VersionedRegistry) registry)::addPrevious);
  }

  /**
   * Collects parts. Adding one twice is harmless; two different ones with one name are an error.
   */
  @ImplementedByWrit
  interface Registry {
    /** Adds a tool. */
    void add(Tool<?> tool);

    /** Adds a step and its tools. */
    void add(Step<?> step);

    /** Adds an implementation of an SPI: a {@code ModelProvider} or a {@code SecretSource}. */
    <T> void provide(Class<T> spi, T implementation);

    /** Adds something to do when a runtime closes, such as stopping the component's threads. */
    void onClose(Runnable release);
  }
}
