package dev.writ.spi;

import dev.writ.json.JsonObject;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;

/**
 * The runtimes that have a shared store open. Each holds a lease, which it renews while it lives.
 * Thread-safe.
 */
public interface Nodes {
  /**
   * The member of a node's description that is {@code true} if the node has a {@link Dispatcher}.
   */
  String HAS_DISPATCHER = "hasDispatcher";

  /**
   * Says that the node lives for that much longer, and replaces its description. That holds no
   * content of any run.
   */
  void renew(String node, Duration lease, JsonObject description);

  /** Ends a node's lease at once. */
  void leave(String node);

  /** The description of each node whose lease has not run out, by its name. */
  Map<String, JsonObject> live();

  /** A clock on which all nodes agree. Reading it never waits for the store. */
  Clock clock();
}
