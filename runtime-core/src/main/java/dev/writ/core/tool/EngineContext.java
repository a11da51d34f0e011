package dev.writ.core.tool;

import dev.writ.core.journal.Behaviour;
import dev.writ.json.JsonValue;
import dev.writ.run.Effect;
import dev.writ.tool.Component;
import dev.writ.tool.StepContext;
import java.util.Optional;

/** A step's context, with what Writ's own steps need beyond the host's. */
public interface EngineContext extends StepContext {
  /** The version that the run began under. */
  Behaviour behaviour();

  /** Whether the run is a part of a session. */
  boolean isInSession();

  /** Blocks the run if calling this tool, step or model by its name would run another one. */
  void requireRegistered(Component component);

  /**
   * Calls a model for which another can take over, so that an outage fails the call within seconds.
   */
  JsonValue callBeforeFallback(String model, JsonValue request);

  /** Whether the code may call this today, and could not when the run began. */
  boolean isNewTool(String name);

  /** The request to a model that this step made next when it was last entered, if it made one. */
  Optional<JsonValue> nextRecordedRequest();

  /**
   * Whether the artifact was stored by this call, or by this step if the call was to an agent or a
   * Java step.
   */
  boolean hasStored(Effect call, String digest);
}
