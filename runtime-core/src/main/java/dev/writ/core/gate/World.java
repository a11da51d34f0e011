package dev.writ.core.gate;

import dev.writ.core.secret.Masker;
import dev.writ.core.state.Clearance;
import java.util.List;

/** What is behind the gate, for one entry into a step. It is all that differs between modes. */
public interface World {
  /** Validates a new call, resolves its names and applies policy. */
  Clearance examine(Request request);

  /**
   * Takes each effect to its outcome or to a wait, and records how.
   *
   * @return the ids of the waits that hold up those without an outcome
   */
  List<String> settle(List<Request> requests);

  /** What keeps secrets' values out of everything that the step's code hands over. */
  default Masker masker() {
    return Masker.NONE;
  }
}
