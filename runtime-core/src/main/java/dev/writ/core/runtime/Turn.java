package dev.writ.core.runtime;

import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.run.RunStatus;
import dev.writ.spi.TurnResult;
import java.time.Duration;
import java.util.Optional;

/** One turn that the dispatcher gave this node: the run is executed here until it comes to rest. */
final class Turn {
  /** For a run that some other node should go on with. */
  static final TurnResult GIVEN_UP = TurnResult.againAfter(Duration.ZERO);

  /** How soon a cancel or an answer that another node recorded is noticed during a long call. */
  private static final Duration POLL = Duration.ofMillis(500);

  private final RunLoop loop;
  private final RunOwnership ownership;

  Turn(RunLoop loop) {
    this.loop = loop;
    this.ownership = loop.ownership;
  }

  TurnResult take() {
    if (!loop.locked(this::begin)) {
      return TurnResult.finished();
    }
    try {
      loop.inBackground(() -> ifHeld(loop::resume));
      while (true) {
        Optional<TurnResult> result = loop.locked(this::awaitRest);
        if (result.isPresent()) {
          return result.get();
        }
        loop.inBackground(loop::refresh);
      }
    } finally {
      loop.inBackground(() -> ifHeld(ownership::end));
    }
  }

  private void ifHeld(Runnable action) {
    if (ownership.isHeldBy(this)) {
      action.run();
    }
  }

  private boolean begin() {
    loop.engine.checkOpen();
    // What an earlier turn left in memory must meet the journal before this one builds on it.
    if (loop.committer.hasUncommitted()) {
      loop.committed(History::head);
    }
    loop.refresh();
    if (!loop.exists()) {
      return false;
    }
    ownership.begin(this, loop.history());
    return true;
  }

  /** A closing runtime ends the turn itself, once the outcomes of its last writes are durable. */
  private Optional<TurnResult> awaitRest() {
    try {
      if (!loop.lock.await(
          () -> !ownership.isHeldBy(this) || (loop.isAtRest() && !loop.engine.isClosing()),
          Deadline.after(POLL))) {
        return Optional.empty();
      }
    } catch (InterruptedException e) {
      throw RunLock.interrupted(e);
    }
    TurnResult result = ownership.isHeldBy(this) ? result() : GIVEN_UP;
    ifHeld(ownership::end);
    return Optional.of(result);
  }

  private TurnResult result() {
    loop.backoff.throwVerdict();
    RunState state = loop.state();
    if (state.status() == RunStatus.RUNNING) {
      return GIVEN_UP;
    }
    return state
        .nextExpiry()
        .map(due -> TurnResult.againAfter(Duration.between(loop.engine.settings().now(), due)))
        .orElse(state.status().isFinished() ? TurnResult.finished() : TurnResult.idle());
  }
}
