package dev.writ.core.decide;

import dev.writ.core.state.Dispatch;
import java.time.Instant;
import java.util.Map;

/**
 * What is known of the writes that other runtimes may still be making.
 *
 * @param since by the name of each runtime that is known to live, the time on its own clock before
 *     which all its writes have ended
 * @param complete whether every other runtime is known to have ended. In a cluster a silent node
 *     may only be frozen.
 */
public record OtherWriters(Map<String, Instant> since, boolean complete) {
  boolean mayBeMaking(Dispatch dispatch) {
    Instant oldest = since.get(dispatch.process().runtime());
    return oldest != null && !dispatch.intended().isBefore(oldest);
  }
}
