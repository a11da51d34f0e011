package dev.writ.core.runtime;

import dev.writ.RunRequest;
import dev.writ.core.decide.Command;
import dev.writ.core.event.Posting;
import dev.writ.core.step.StepRuntime;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import java.util.Optional;

/** What the engine asks of the layer that admits runs. No run's lock is held during a call. */
public interface RunStarter {
  void followUp(RunLoop ending, Command.FollowUp what);

  /** See {@link StepRuntime#startChild}. */
  Optional<Failure> startChild(RunLoop parent, String step, RunRequest child);

  /** See {@link StepRuntime#endOfChild}. */
  Optional<JsonValue> endOfChild(RunLoop parent, RunId child);

  /** Adds a request from the inbox to its run. Doing so again changes nothing. */
  void deliver(Engine engine, RunKey run, Posting posting);
}
