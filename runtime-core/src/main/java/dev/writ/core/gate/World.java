package dev.writ.core.gate;

import dev.writ.core.journal.Draft;
import dev.writ.core.secret.Masker;
import dev.writ.core.state.Call;
import dev.writ.core.state.Clearance;
import dev.writ.core.state.Entropy;
import dev.writ.core.state.RunState;
import java.util.List;
import java.util.Optional;

/** What is behind the gate, for one entry into a step. It is all that differs between modes. */
public interface World {
  /** Validates a new call, resolves its names and applies policy. */
  Clearance examine(Request request);

  /** The event that brings an examined call into the run. */
  default Draft request(RunState state, Call call, Clearance clearance) {
    return Entropy.request(state, call, clearance);
  }

  /** What is wrong with an artifact. Only a world that stores them is asked. */
  default Optional<String> damage(String digest) {
    return Optional.empty();
  }

  /**
   * Takes each effect to its outcome or to a wait, and records how.
   *
   * @return the ids of the waits that hold up those without an outcome
   */
  List<String> settle(List<Request> requests);

  /** Logs an unexpected exception of the host's code, whose name is given. */
  default void log(String code, Throwable thrown) {}

  /** What keeps secrets' values out of everything that the step's code hands over. */
  default Masker masker() {
    return Masker.NONE;
  }
}
