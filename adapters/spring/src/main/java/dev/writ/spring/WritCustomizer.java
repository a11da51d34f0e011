package dev.writ.spring;

import dev.writ.Writ;

/**
 * A bean that sets what no property does, such as listeners, a clock or limits. It comes after the
 * properties.
 */
@FunctionalInterface
public interface WritCustomizer {
  /** Changes the builder, and does not build. */
  void customize(Writ.Builder builder);
}
