package dev.writ.core.gate;

import dev.writ.core.state.Clearance;

/** What is behind the gate, for one entry into a step. It is all that differs between modes. */
public interface World {
  /** Validates a new call, resolves its names and applies policy. */
  Clearance examine(Request request);

  /**
   * Takes an effect to its outcome or to a wait, and records how.
   *
   * @param fresh whether the call was examined just now, and not before a wait or a restart
   */
  void settle(Request request, boolean fresh);
}
