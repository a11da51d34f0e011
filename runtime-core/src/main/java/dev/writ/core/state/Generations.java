package dev.writ.core.state;

import dev.writ.core.event.CallEvent;
import dev.writ.core.event.CallId;
import dev.writ.core.event.Intrinsics;
import dev.writ.core.event.RunEvent;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * What a run knows of the copies of its store. In a copy, the run's original may have gone on and
 * made writes that this history lacks.
 */
public final class Generations {
  /** The calls of Writ's own that give another result each time. */
  private static final Set<String> DRAWS = Set.of(Intrinsics.NOW, Intrinsics.UUID, Intrinsics.SEED);

  private long known;
  private long restoredIn;

  /**
   * Whether a read or a draw has been made since a restore, which may have given the original
   * another result.
   */
  private boolean diverged;

  private final Set<CallId> requestedSinceDiverging = new HashSet<>();

  Generations(long first) {
    this.known = first;
  }

  void apply(RunEvent event) {
    if (event instanceof RunEvent.Restored restored) {
      restoredIn = restored.generation();
    } else if (event instanceof RunEvent.Released released) {
      known = released.generation();
      diverged = false;
      requestedSinceDiverging.clear();
    }
  }

  void apply(CallEvent event, CallState call) {
    if (event instanceof CallEvent.Requested && diverged) {
      requestedSinceDiverging.add(call.id());
    }
    diverged |=
        restoredIn > known
            && event instanceof CallEvent.Settled
            && !call.isWrite()
            && (!call.tool().startsWith(Intrinsics.PREFIX) || DRAWS.contains(call.tool()));
  }

  /**
   * The generation of the newest store that knows every write of this run. In a later one, the run
   * is held.
   */
  public long known() {
    return known;
  }

  /** That generation, unless the run has no more writes that a later one could hold. */
  public static Optional<Long> heldAfter(RunState run) {
    return run.setup().mode().dispatches() && !run.status().isFinished()
        ? Optional.of(run.generations().known)
        : Optional.empty();
  }

  /** The generation in which the run last went on from a copy, or 0. */
  public long restoredIn() {
    return restoredIn;
  }

  /**
   * Whether the original may have made this call with other arguments, and so under another
   * idempotency key.
   */
  public boolean mayDifferFromOriginal(CallId call) {
    return requestedSinceDiverging.contains(call);
  }
}
