package dev.writ.core.engine;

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

  private final RunDriver driver;
  private final Custody custody;

  Turn(RunDriver driver) {
    this.driver = driver;
    this.custody = driver.custody();
  }

  TurnResult take() {
    if (!driver.locked(this::begin)) {
      return TurnResult.finished();
    }
    try {
      driver.inBackground(() -> ifHeld(driver::resume));
      while (true) {
        Optional<TurnResult> result = driver.locked(this::awaitRest);
        if (result.isPresent()) {
          return result.get();
        }
        driver.inBackground(driver::refresh);
      }
    } finally {
      driver.inBackground(() -> ifHeld(custody::end));
    }
  }

  private void ifHeld(Runnable action) {
    if (custody.isHeldBy(this)) {
      action.run();
    }
  }

  private boolean begin() {
    driver.engine().checkOpen();
    // What an earlier turn left in memory must meet the journal before this one builds on it.
    driver.commit();
    driver.refresh();
    if (!driver.exists()) {
      return false;
    }
    custody.begin(this, driver.history());
    return true;
  }

  /** A closing runtime ends the turn itself, once the outcomes of its last writes are durable. */
  private Optional<TurnResult> awaitRest() {
    try {
      if (!driver
          .lock()
          .await(
              () -> !custody.isHeldBy(this) || (driver.isAtRest() && !driver.engine().isClosing()),
              Deadline.after(POLL))) {
        return Optional.empty();
      }
    } catch (InterruptedException e) {
      throw RunLock.interrupted(e);
    }
    TurnResult result = custody.isHeldBy(this) ? result() : GIVEN_UP;
    ifHeld(custody::end);
    return Optional.of(result);
  }

  private TurnResult result() {
    driver.setbacks().throwVerdict();
    RunState state = driver.state();
    if (state.status().isFinished()) {
      return TurnResult.finished();
    } else if (state.status() == RunStatus.RUNNING) {
      return GIVEN_UP;
    }
    return state
        .nextExpiry()
        .map(due -> TurnResult.againAfter(Duration.between(driver.engine().settings().now(), due)))
        .orElse(TurnResult.idle());
  }
}
