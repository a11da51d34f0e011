package dev.writ.core.verify;

import dev.writ.core.state.RunState;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.tool.StepContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** What verification needs from the gate, for one entry into a step. */
public interface VerifiedStep {
  /** Looks at the run. */
  <T> T read(Function<RunState, T> view);

  /**
   * The calls that this entry has made so far, with those to steps. A resumed step's record may go
   * further.
   */
  List<Effect> made();

  /**
   * Makes an effect that needs no tool. The supplier is asked only if the journal has no answer.
   */
  JsonValue intrinsic(String name, JsonValue input, Supplier<JsonValue> draw);

  /** A context that can call what the signature of that name lists. */
  StepContext contextOf(String name);

  /** What is wrong with an artifact. */
  Optional<String> damage(String digest);

  /** Logs an unexpected exception of the code with that name. */
  void log(String code, Throwable thrown);

  /** What fails the step when it is thrown, whatever its code catches. */
  Error halt(Failure why);

  /** A value or an exception's text, without secrets. */
  JsonValue mask(JsonValue value);
}
