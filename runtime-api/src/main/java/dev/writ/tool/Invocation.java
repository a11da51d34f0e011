package dev.writ.tool;

import dev.writ.json.Json;

/** One of several calls that a step {@linkplain StepContext#callAll makes together}. */
public sealed interface Invocation permits InvocationValue {
  /** A call to one of the step's tools, with anything that {@link Json#from} converts. */
  static Invocation of(String tool, Object input) {
    return new InvocationValue(tool, input);
  }

  /** The tool's name. */
  String tool();

  /** The input, as it was given. */
  Object input();
}
