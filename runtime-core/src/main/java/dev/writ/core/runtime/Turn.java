package dev.writ.core.runtime;

import dev.writ.core.decide.PinnedCode;
import dev.writ.core.state.History;
import dev.writ.core.state.RunState;
import dev.writ.run.RunStatus;
import dev.writ.spi.TurnResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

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
    if (!loop.locked(this::read)) {
      return TurnResult.finished();
    }
    List<String> lacking = loop.locked(this::lacking);
    if (!lacking.isEmpty() && loop.engine.membership().mayBeServedElsewhere(lacking)) {
      // A delay that varies keeps the dispatcher from offering the run to this node every time.
      return TurnResult.againAfter(
          Duration.ofMillis(ThreadLocalRandom.current().nextLong(100, 1000)));
    }
    loop.locked(
        () -> {
          ownership.begin(this, loop.history());
          return this;
        });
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

  /**
   * The code that the run needs and this node does not have. A run that is being cancelled needs
   * none.
   */
  private List<String> lacking() {
    RunState state = loop.state();
    return state.status().isFinished() || state.cancellation().isPresent()
        ? List.of()
        : PinnedCode.lacking(state, loop.catalog());
  }

  private boolean read() {
    loop.engine.checkOpen();
    // What an earlier turn left in memory must meet the journal before this one builds on it.
    if (loop.committer.hasUncommitted()) {
      loop.committed(History::head);
    }
    loop.refresh();
    return loop.exists();
  }

  /** A closing runtime ends the turn itself, once the outcomes of its last writes are durable. */
  private Optional<TurnResult> awaitRest() {
    try {
      if (!loop.lock.await(
          () -> !ownership.isHeldBy(this) || (!loop.isDriving() && !loop.engine.isClosing()),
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
