package dev.writ.core.step;

import dev.writ.core.decide.Ending;

/**
 * Takes a step's executor off its thread. It is an {@link Error} so that {@code catch (Exception
 * e)} in the host's code lets it through.
 */
public final class Unwind extends Error {
  private static final long serialVersionUID = 1;

  private final transient Ending ending;

  public Unwind(Ending ending) {
    super(
        "Writ is unwinding this step. Let this error pass; the step is entered again if it can go on.",
        null,
        false,
        false);
    this.ending = ending;
  }

  public Ending ending() {
    return ending;
  }
}
