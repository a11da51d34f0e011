package dev.writ.tool;

/** Something that a host registers: a tool, a step, or a set of them. */
@FunctionalInterface
public interface Component {
  /** Adds this component's parts. */
  void addTo(Registry registry);

  /**
   * Collects parts. Adding one twice is harmless; two different ones with one name are an error.
   */
  interface Registry {
    /** Adds a tool. */
    void add(Tool<?> tool);

    /** Adds a step and its tools. */
    void add(Step<?> step);
  }
}
