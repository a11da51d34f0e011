package dev.writ.core.host;

import dev.writ.RunRequest;
import dev.writ.core.decide.Command;
import dev.writ.core.event.Posting;
import dev.writ.core.runtime.Engine;
import dev.writ.core.runtime.RunKey;
import dev.writ.core.runtime.RunLoop;
import dev.writ.core.runtime.RunStarter;
import dev.writ.error.Failure;
import dev.writ.json.JsonValue;
import dev.writ.run.RunId;
import java.util.Optional;

/** Starts and addresses runs for the engine. */
final class HostStarter implements RunStarter {
  @Override
  public void followUp(RunLoop ending, Command.FollowUp what) {
    switch (what) {
      case COMPENSATE -> Derivations.compensate(ending);
      case REPORT -> Children.report(ending);
    }
  }

  @Override
  public Optional<Failure> startChild(RunLoop parent, String step, RunRequest child) {
    return Children.start(parent, step, child);
  }

  @Override
  public Optional<JsonValue> endOfChild(RunLoop parent, RunId child) {
    return Children.endOf(parent, child);
  }

  @Override
  public void deliver(Engine engine, RunKey run, Posting posting) {
    Postings.deliver(engine, run, posting);
  }
}
