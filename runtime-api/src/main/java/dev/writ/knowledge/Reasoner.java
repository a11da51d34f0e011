package dev.writ.knowledge;

import dev.writ.tool.Component;
import dev.writ.tool.StepContext;
import dev.writ.verify.Claim;
import java.util.List;

/**
 * The reasoning SPI: draws claims from evidence. It is the code of a step, so it is entered again
 * in replay, and must reach the world only through its context. The baseline rules verify what it
 * returns. Thread-safe.
 */
@FunctionalInterface
public interface Reasoner {
  /**
   * The claims that answer the question, in the order in which to read them. None, if the evidence
   * does not.
   */
  List<Claim> reason(ReasoningRequest request, StepContext context) throws Exception;

  /** The tools, models and steps that it may call. */
  default List<Component> tools() {
    return List.of();
  }

  /** Change it when unfinished runs must not continue with the new code. */
  default String version() {
    return "";
  }
}
