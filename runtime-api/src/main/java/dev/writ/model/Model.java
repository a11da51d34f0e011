package dev.writ.model;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.error.WritException;
import dev.writ.internal.Core;
import dev.writ.json.Json;
import dev.writ.policy.Secret;
import dev.writ.tool.Component;
import java.time.Duration;

/**
 * A model that agents use. Behind the gate it is the tool {@code model:NAME}, so rules, budgets,
 * dry runs and replay treat it like any other. Immutable: each setting returns a copy.
 */
@ImplementedByWrit
public interface Model extends Component {
  /** A model served by a client of your own. */
  static Model of(String name, ModelClient client) {
    return Core.get(Core.Agents.class).model(name, client);
  }

  /**
   * A model of a provider, with the settings that a manifest's {@code models} entry would have.
   *
   * @param settings a map or a JSON object, in which a {@link Secret} stands for its reference
   * @throws WritException {@code invalid_input}, with every problem
   */
  static Model of(String name, ModelProvider provider, Object settings) {
    return Core.get(Core.Agents.class).model(name, provider, Json.from(settings));
  }

  /** The name that agents use. */
  String name();

  /**
   * Sets the tokens that a request and its reply must fit. A longer conversation is compacted. The
   * default is 128,000.
   *
   * <p>When a new prompt brings the request past 80% of the window, the older prompts and their
   * answers are summarised, and the newest stay, up to a fifth of the window. When the model is at
   * work on a prompt and the request would not fit, all but that prompt is summarised. A call
   * always stays or goes with its result. What stays is sent without the provider's signatures,
   * which covered what was left out. A conversation that is too long for one request is summarised
   * in pieces.
   */
  Model contextWindow(int tokens);

  /** Holds a call whose reply was lost in doubt. By default it is sent again. */
  Model doubtLostReplies();

  /**
   * Bounds how often a request is sent again before its call fails, from 0 to 10. By default the
   * run waits out an outage. A provider's setting of this name does the same.
   */
  Model maxRetries(int retries);

  /** Bounds each dispatch. The default is ten minutes. */
  Model timeout(Duration timeout);
}
