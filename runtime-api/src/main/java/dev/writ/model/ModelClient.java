package dev.writ.model;

import dev.writ.error.WritException;
import dev.writ.policy.Authority;
import dev.writ.policy.Grant;
import dev.writ.policy.Secret;
import dev.writ.tool.ToolCall;
import dev.writ.tool.ToolException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One configured model. Thread-safe. Writ calls it only behind the gate. */
public interface ModelClient {
  /** The model's id at its provider, which plans show and price lists use. */
  String model();

  /**
   * Who serves the model, as OpenTelemetry's {@code gen_ai.provider.name} has it, such as {@code
   * anthropic}. Only a client that no {@link ModelProvider} makes needs to say.
   */
  default Optional<String> provider() {
    return Optional.empty();
  }

  /**
   * Sends one request and returns the whole reply. Streamed text goes to {@link ToolCall#progress}.
   * It may send again only what was provably not processed.
   *
   * @throws ToolException {@code notApplied} if the request was not processed, or {@code failed} if
   *     it was and gave no reply. Use the code {@code provider_unavailable} for an outage or a rate
   *     limit, which the run waits out unless a fallback takes over, and otherwise {@code
   *     provider_failed}.
   * @throws Exception anything else means that the reply was lost: the call is charged at its
   *     reservation, and sent again or held in doubt
   */
  ModelReply complete(ModelRequest request, ToolCall call) throws Exception;

  /**
   * Checks, when a flow is planned, that requests with these tools, output schema and limit can be
   * sent. The request has no messages.
   *
   * @throws WritException if not
   */
  default void check(ModelRequest request) {}

  /** The secrets that it asks its call for. A run does not start without them. */
  default List<Secret> secrets() {
    return List.of();
  }

  /**
   * The grants that its calls need, such as its host; a switch has an empty list. A flow that is
   * only an agent gets them by itself, and any other flow must list them.
   */
  default Map<Grant, List<String>> grants() {
    return Map.of();
  }

  /**
   * Checks the run's grants before each call, in a dry run too, without using the network.
   *
   * @throws WritException {@code denied}
   */
  default void authorise(Authority authority) {}

  /** Checks what takes the network, such as the host's addresses, before a live run is created. */
  default void preflight(Authority authority) throws Exception {}

  /**
   * Releases threads and connections when a runtime closes. A later call may acquire them again.
   */
  default void release() {}
}
