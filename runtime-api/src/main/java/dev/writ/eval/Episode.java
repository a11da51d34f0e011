package dev.writ.eval;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.json.JsonObject;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.run.Run;
import java.util.List;

/**
 * All that an agent did about one request or conversation, in a recording or a trial. Immutable.
 */
@ImplementedByWrit
public interface Episode {
  /** The run or the runs of the session, and then their children and compensations. */
  List<Run> runs();

  /** The user's messages, or the inputs of a run that is no conversation. */
  List<JsonValue> prompts();

  /**
   * The result of each turn, or of the run. It is JSON's null after a failure. An observed run has
   * only its last.
   */
  List<JsonValue> answers();

  /** The calls to tools other than models, refused ones included. */
  List<Effect> calls();

  /**
   * The {@code prompts}, {@code answers} and {@code calls}, as a model that judges is shown them.
   */
  JsonObject toJson();
}
