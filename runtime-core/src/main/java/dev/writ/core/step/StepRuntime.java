package dev.writ.core.step;

import dev.writ.RunRequest;
import dev.writ.core.decide.Ending;
import dev.writ.core.secret.Masker;
import dev.writ.core.state.RunState;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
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

  /** Starts a child run unless it exists, or says why it can never start. Only a live run does. */
  default Optional<Failure> startChild(RunRequest child) {
    throw new Unwind(new Ending.Abandoned());
  }

  /** How a child run has ended, in the form of {@link ChildCalls}, if it has. */
  default Optional<JsonValue> endOfChild(RunId child) {
    throw new Unwind(new Ending.Abandoned());
  }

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

  /** Notes that the host's code, as of a Java step or a rule, is about to get a context. */
  default void beginHostCode() {}
}
