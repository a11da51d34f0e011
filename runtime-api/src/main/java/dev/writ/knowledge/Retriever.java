package dev.writ.knowledge;

import dev.writ.policy.Secret;
import dev.writ.tool.ToolCall;
import java.util.List;

/**
 * The retrieval SPI. Writ calls it only behind the gate, as a read, and refuses a reply that breaks
 * the request's contract. Thread-safe.
 */
@FunctionalInterface
public interface Retriever {
  /**
   * Finds the passages that best match, the best first. Each one's source is the path of a text
   * file in the dataset, and its text occurs in that file exactly.
   */
  RetrievalReply retrieve(RetrievalRequest request, ToolCall call) throws Exception;

  /** The secrets that it asks its call for. A run does not start without them. */
  default List<Secret> secrets() {
    return List.of();
  }
}
