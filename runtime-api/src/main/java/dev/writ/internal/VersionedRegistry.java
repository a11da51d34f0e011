package dev.writ.internal;

import dev.writ.tool.Component;

/** Not API. What every registry of the core is, so that {@link Component#previous} can use it. */
public interface VersionedRegistry extends Component.Registry {
  /** Adds a component's parts as earlier versions. */
  void addPrevious(Component component);
}
