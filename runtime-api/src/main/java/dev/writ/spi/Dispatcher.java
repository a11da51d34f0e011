package dev.writ.spi;

import dev.writ.error.WritException;
import dev.writ.run.RunId;
import dev.writ.run.Tenant;
import java.time.Duration;

/**
 * Decides where and when runs advance, for runtimes on several nodes that share one store. A
 * runtime that has none advances its runs on its own threads. Every method is safe to call from any
 * thread.
 *
 * <p>A dispatcher hands out <i>turns</i>: it chooses a node and calls {@link Node#takeTurn} there.
 * It gives a run one turn at a time, and another if a turn throws or its node falls silent. It need
 * not be right about that. The journal shuts out the earlier of two nodes, so a turn too many
 * repeats no write, though it can put one in doubt until its outcome arrives.
 */
public interface Dispatcher extends AutoCloseable {
  /**
   * Begins to give turns to this node. It is called at most once, and never by a runtime that only
   * hands runs over.
   */
  void start(Node node);

  /**
   * Sees to it that a turn of the run <b>begins after this call does</b>, on any node. If one is
   * going on, another must follow it. The request is durable on return, and several may share a
   * turn. It works from construction until {@link #close}.
   *
   * @throws RuntimeException if the request may not have been stored. The runtime logs that, and a
   *     later sweep asks again.
   */
  void wake(Tenant tenant, RunId run);

  /**
   * How often each node searches the journal for runs whose wake-up may have been lost, as when a
   * node died just after its append.
   */
  default Duration sweepInterval() {
    return Duration.ofSeconds(30);
  }

  /** Stops giving turns to this node, without waiting for those that are going on. */
  void stop();

  /**
   * Stores the results of the last turns, which have ended, and releases threads and connections.
   * Closing twice is harmless.
   */
  @Override
  void close();

  /** A runtime, as its dispatcher sees it. */
  @FunctionalInterface
  interface Node {
    /**
     * Advances the run until it is finished, waiting or blocked, or this node gives it up. That
     * takes as long as the run's calls do.
     *
     * @throws WritException if the run cannot be advanced now. Try again after a back-off.
     */
    TurnResult takeTurn(Tenant tenant, RunId run);
  }
}
