package dev.writ.core.step;

import dev.writ.core.secret.Masker;
import dev.writ.core.state.RunState;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * How one entry into a step reaches its run. It is all that differs between a live run and a
 * replay. Each method throws {@link Unwind} once the entry may not go on.
 */
public interface StepRuntime {
  /** Looks at the run. The result must not refer to anything that the fold changes. */
  <T> T read(Function<RunState, T> view);

  /** The rules that bind a call now. */
  default EffectivePolicy rules(Request request) {
    return read(state -> EffectivePolicy.of(state, request.call().step(), state.ceiling()));
  }

  /** Authorises a new call, and records its request. */
  void request(Request request);

  /**
   * Takes each call to its outcome or to a wait.
   *
   * @return the ids of the waits that hold up those without an outcome
   */
  List<String> settle(List<Request> requests);

  /** What is wrong with an artifact. Only a runtime that stores them can tell. */
  default Optional<String> damage(String digest) {
    return Optional.empty();
  }

  /** What keeps secrets' values out of everything that the step's code hands over. */
  default Masker masker() {
    return Masker.NONE;
  }

  /** Logs an unexpected exception of the host's code, whose name is given. */
  default void log(String code, Throwable thrown) {}
}
