package dev.writ.spi;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** When a run needs its next turn, if nobody {@linkplain Dispatcher#wake wakes} it. Immutable. */
public final class TurnResult {
  private final boolean finished;
  private final @Nullable Duration delay;

  private TurnResult(boolean finished, @Nullable Duration delay) {
    this.finished = finished;
    this.delay = delay;
  }

  /** The run has finished or does not exist, and the dispatcher can forget it. */
  public static TurnResult finished() {
    return new TurnResult(true, null);
  }

  /** The run needs no turn until it is woken. */
  public static TurnResult idle() {
    return new TurnResult(false, null);
  }

  /** The run needs a turn after that long. A negative delay counts as none. */
  public static TurnResult againAfter(Duration delay) {
    return new TurnResult(false, delay.isNegative() ? Duration.ZERO : delay);
  }

  /** Whether the dispatcher can forget the run. A finished run may still be woken. */
  public boolean isFinished() {
    return finished;
  }

  /** How long from now the next turn is due, if one is. */
  public Optional<Duration> delay() {
    return Optional.ofNullable(delay);
  }

  @Override
  public String toString() {
    return finished ? "finished" : delay == null ? "idle" : "again after " + delay;
  }
}
