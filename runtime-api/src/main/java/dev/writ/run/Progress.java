package dev.writ.run;

import dev.writ.annotation.ImplementedByWrit;

/**
 * A piece of text that a call is streaming. It is masked, not durable, and never a result. A {@link
 * Feed} gives the same text on any node.
 */
@ImplementedByWrit
public interface Progress {
  /** The tenant that owns the run. */
  Tenant tenant();

  /** The run. */
  RunId run();

  /** The call. When it is sent again, its text starts over and its dispatches count one more. */
  Effect effect();

  /** The text that follows what this dispatch has streamed so far. */
  String text();
}
