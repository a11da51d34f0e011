package dev.writ.model;

import dev.writ.annotation.ImplementedByWrit;
import dev.writ.flow.Flow;
import dev.writ.internal.Core;
import dev.writ.json.JsonValue;
import dev.writ.policy.Contract;
import dev.writ.tool.Component;
import dev.writ.tool.Tool;

/**
 * A bounded loop between a model and a fixed list of tools. It is the step {@code agent:NAME}, and
 * a flow by itself. Immutable: each setting returns a copy.
 *
 * <p>A run pins its settings as data, and ends on them whatever is registered later. It still needs
 * the agent's tools, and models of the same names.
 *
 * <p>Its input is {@code prompt}, which is text or any value, and optionally the {@code messages}
 * of an earlier conversation. Tool errors, invalid arguments, denials and refused approvals go back
 * to the model. A write in doubt never does: the run waits. A truncated or refused reply runs no
 * tool, and fails the step.
 */
@ImplementedByWrit
public interface Agent extends Component {
  /** An agent that still needs its model. */
  static Agent named(String name) {
    return Core.get(Core.Agents.class).agent(name);
  }

  /**
   * The tool {@code artifacts.write}, with which an agent produces a file and touches no workspace.
   */
  static Tool<JsonValue> artifactWriter() {
    return Core.get(Core.Agents.class).artifactWriter();
  }

  /** Sets the model. */
  Agent model(Model model);

  /**
   * Sets the models that take over, in order and for the rest of the step, on a refusal or an
   * outage.
   *
   * <p>In an outage the next takes over after four dispatches. If every model is unavailable, each
   * is tried in turn for nine rounds, with pauses that double from ten seconds. After those 85
   * minutes one of them waits out its outage.
   */
  Agent fallback(Model... models);

  /** Sets the system prompt. */
  Agent instructions(String text);

  /** Says what the agent does, for the model of an agent that has it as a tool. */
  Agent description(String text);

  /**
   * Sets the only tools that it may call: tools, Java steps, other agents, or components that add
   * some.
   *
   * <p>The model sees a tool's name with an underscore for each dot. It sees an agent as {@code
   * agent_NAME}, with the one argument {@code prompt}, and is told its failure as a tool's error,
   * with the writes that it had made. The agents that one reply calls run one after another, and
   * agents cannot call each other in a circle.
   */
  Agent tools(Component... tools);

  /** Fails the step, before any model is called, unless its prompt fits this JSON Schema. */
  Agent accepts(JsonValue schema);

  /**
   * Makes its output a value of this type, with its constraints. By default it is {@code {text}}.
   *
   * <p>JSON in a code fence is accepted. After a deploy, a stored run applies this type only while
   * it fits the stored schema.
   */
  Agent returns(Class<?> type);

  /** Makes its output a value that fits a JSON Schema. */
  Agent returns(JsonValue schema);

  /**
   * Binds its calls to a contract, and sends it back while the contract's evidence is missing. A
   * run keeps the one it began with.
   */
  Agent contract(Contract contract);

  /**
   * Sets how many replies it may take before it fails with {@code max_turns}. Calls in the last
   * reply are not made. The default is 16.
   */
  Agent maxTurns(int turns);

  /** Sets the limit of each reply. The default is 4,096. */
  Agent maxOutputTokens(int tokens);

  /** Sets how often an answer that does not fit the output is sent back. The default is 2. */
  Agent maxCorrections(int corrections);

  /**
   * Sets the largest result that the model is shown. Of a larger one it learns only that the call
   * succeeded. The default is 100,000.
   */
  Agent maxResultBytes(int bytes);

  /**
   * Leaves the oldest messages out of a request that has more than this many. A turn's calls and
   * results stay or go together, and the prompt and the last turn always stay. By default nothing
   * is left out, which providers that sign their reasoning require.
   */
  Agent maxMessages(int messages);

  /**
   * The flow that is only this agent, to add a policy or a budget to. Its inputs are the agent's,
   * its step is {@code agent}, and its output {@code result} is the text or the value. It grants
   * what the models need.
   */
  Flow.Builder flow();
}
