package dev.writ.model;

import static java.util.Objects.requireNonNull;

/**
 * A tool call that a model asked for.
 *
 * @param id in a reply, the provider's id, which may be empty or repeated. In a message, never
 *     empty and unique within the message. It pairs a call with its result, and identifies no
 *     effect.
 * @param name the tool's name as the model wrote it
 * @param arguments JSON text exactly as the model wrote it, which may be empty or malformed
 */
public record RequestedCall(String id, String name, String arguments) {
  /** Refuses null. */
  public RequestedCall {
    requireNonNull(id, "id");
    requireNonNull(name, "name");
    requireNonNull(arguments, "arguments");
  }
}
